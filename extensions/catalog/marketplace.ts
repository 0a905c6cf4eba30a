import { basename, join, resolve } from "node:path";
import { attempt, type Diagnostic } from "../config/diagnostic.ts";
import { isRecord } from "../config/record.ts";
import { isPresent, optionalText, readJson } from "./disk.ts";
import { localSource, type PluginRef } from "./plugin-ref.ts";

const MARKETPLACE_FILES = [
	".agents/plugins/marketplace.json",
	".agents/plugins/api_marketplace.json",
	".claude-plugin/marketplace.json",
	".cursor-plugin/marketplace.json",
];

export function marketplaceFiles(root: string): string[] {
	return MARKETPLACE_FILES.map((name) => join(root, name)).filter((file) => isPresent(file));
}

/** A marketplace may have a file for each host, and they differ, so all count. The first source of an ID wins. */
export function readMarketplace(root: string, diagnostics: Diagnostic[]): PluginRef[] {
	const plugins = new Map<string, Required<Omit<PluginRef, "fromRepository">>>();
	for (const file of marketplaceFiles(root)) {
		const data = attempt(diagnostics, file, () => readJson(file));
		if (!data) continue;
		const marketplace = optionalText(data.name) ?? basename(root);
		const pluginRoot = (isRecord(data.metadata) && optionalText(data.metadata.pluginRoot)) || ".";
		for (const [index, entry] of [data.plugins ?? []].flat().entries()) {
			const name = isRecord(entry) && entry.source ? optionalText(entry.name) : undefined;
			if (!isRecord(entry) || !name) {
				diagnostics.push({ source: file, message: `Skipped plugins[${index}], which needs a name and a source.` });
				continue;
			}
			const id = `${name}@${marketplace}`;
			const first = plugins.get(id);
			if (first) {
				first.marketplace.entry = { ...entry, ...first.marketplace.entry };
				continue;
			}
			const folder = localSource(entry.source);
			const isBare = folder !== undefined && folder !== "." && !folder.includes("/");
			const path = folder === undefined ? undefined : resolve(root, isBare ? pluginRoot : ".", folder);
			plugins.set(id, { id, name, path, descriptor: entry.source, source: file, marketplace: { root, entry } });
		}
	}
	return [...plugins.values()];
}
