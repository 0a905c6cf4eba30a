import type { PluginInfo } from "./plugin.ts";

export type Variables = Readonly<Record<string, string | undefined>>;

/** The variables that Claude Code, Codex, Cursor and Agent Plugins give to a plugin or a repository. */
export function pluginVariables(plugin: PluginInfo | undefined, repository: string): Variables {
	return {
		CLAUDE_PROJECT_DIR: repository,
		...(plugin && {
			CLAUDE_PLUGIN_ROOT: plugin.root,
			CLAUDE_PLUGIN_DATA: plugin.data,
			CURSOR_PLUGIN_ROOT: plugin.root,
			PLUGIN_ROOT: plugin.root,
			PLUGIN_DATA: plugin.data,
		}),
	};
}

/** Expands `${NAME}`, `${NAME:-fallback}` and Cursor's spellings, once. An unset name stays and joins `unset`. */
export function expandVariables(text: string, variables: Variables, unset: Set<string>): string {
	return text.replace(/\$\{(?:env:)?([\w.]+)(?::-([^}]*))?\}/g, (written, name: string, fallback?: string) => {
		const key = name === "workspaceFolder" ? "CLAUDE_PROJECT_DIR" : name;
		const value = Object.hasOwn(variables, key) ? variables[key] : undefined;
		if (fallback !== undefined) return value || fallback;
		if (value === undefined) unset.add(name);
		return value ?? written;
	});
}
