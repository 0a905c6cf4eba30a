import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { attempt, type Diagnostic } from "../config/diagnostic.ts";
import { isPresent, optionalText, readJson } from "./disk.ts";

export type Layout = "agent-plugins" | "codex" | "claude" | "cursor";

export interface Manifest {
	layout: Layout;
	file: string;
	data: Record<string, unknown>;
}

const MANIFESTS: readonly (readonly [Layout, string])[] = [
	["agent-plugins", "plugin.json"],
	["codex", ".codex-plugin/plugin.json"],
	["claude", ".claude-plugin/plugin.json"],
	["cursor", ".cursor-plugin/plugin.json"],
];

/** What makes a folder a plugin when it has no manifest. */
const COMPONENTS = ["skills", "SKILL.md", "agents", "commands", "hooks/hooks.json", ".mcp.json"];

export function hasAgentPluginsSchema(data: Record<string, unknown>): boolean {
	return optionalText(data.$schema)?.startsWith("https://agent-plugins.org/schemas/") ?? false;
}

/** A plugin may carry a manifest for each host. They are read one at a time, in order of precedence. */
export function* readManifests(folder: string, diagnostics: Diagnostic[]): Generator<Manifest> {
	for (const [layout, name] of MANIFESTS) {
		const file = join(folder, name);
		const data = isPresent(file) ? attempt(diagnostics, file, () => readJson(file)) : undefined;
		if (data && (layout !== "agent-plugins" || hasAgentPluginsSchema(data))) yield { layout, file, data };
	}
}

export function hasManifest(folder: string): boolean {
	return MANIFESTS.some(([, name]) => existsSync(join(folder, name)));
}

export function isPlugin(folder: string): boolean {
	return hasManifest(folder) || COMPONENTS.some((name) => existsSync(join(folder, name)));
}

/** A broken manifest is reported when the plugin loads, so here it only falls back to the folder's name. */
export function pluginName(folder: string): string {
	const names = readManifests(folder, []).map(({ data }) => optionalText(data.name));
	return names.find(Boolean) ?? basename(folder);
}
