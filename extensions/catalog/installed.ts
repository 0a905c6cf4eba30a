import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { attempt, type Diagnostic } from "../config/diagnostic.ts";
import { isRecord } from "../config/record.ts";
import { childFolders, isFolder, optionalText, readJson } from "./disk.ts";
import { readMarketplace } from "./marketplace.ts";
import { oncePer } from "./once.ts";
import type { PluginRef } from "./plugin-ref.ts";

/** The plugins that Claude Code and Codex have installed. Looked up afresh, because an update moves them. */
export function installedPlugins(diagnostics: Diagnostic[]): PluginRef[] {
	const claude = join(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "plugins");
	const codex = join(process.env.CODEX_HOME || join(homedir(), ".codex"), "plugins", "cache");
	const list = join(claude, "installed_plugins.json");
	return [
		...((existsSync(list) && attempt(diagnostics, list, () => ofClaudeCode(claude, list))) || []),
		...((isFolder(codex) && attempt(diagnostics, codex, () => ofCodex(codex))) || []),
	];
}

function ofClaudeCode(folder: string, source: string): PluginRef[] {
	const { plugins } = readJson(source);
	const listings = oncePer(String, (marketplace: string) =>
		readMarketplace(join(folder, "marketplaces", marketplace), []),
	);
	return Object.entries(isRecord(plugins) ? plugins : {}).flatMap(([id, installs]) => {
		const paths = [installs].flat().map((install) => isRecord(install) && optionalText(install.installPath));
		const path = paths.find((candidate) => candidate && isFolder(candidate));
		if (!path) return [];
		const [name = id, marketplace = ""] = id.split("@");
		// The marketplace's entry may be all that says what the plugin holds.
		const entry = listings(marketplace).find((listed) => listed.name === name)?.marketplace?.entry;
		return [{ id, name, path, source, marketplace: entry && { root: path, entry } }];
	});
}

/** Codex keeps `MARKETPLACE/PLUGIN/VERSION`. */
function ofCodex(cache: string): PluginRef[] {
	return childFolders(cache).flatMap((marketplace) =>
		childFolders(marketplace).flatMap((plugin) => {
			const [path] = childFolders(plugin).sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
			const name = basename(plugin);
			return path ? [{ id: `${name}@${basename(marketplace)}`, name, path, source: cache }] : [];
		}),
	);
}
