import type { Guide, MinorMode } from "../api.ts";
import { packFile, readPrompt } from "../config/pack.ts";

/** Po's guides are the pages of its manual. */
const PAGES = [
	["po-author-config", "configuration", "The configuration files, merging and workspaces"],
	["po-author-modes", "modes", "Major modes, layers and third-party packages"],
	["po-author-domains", "domains", "Which skills and MCP servers load"],
	["po-author-profiles", "profiles", "Personas and environment defaults"],
	["po-author-plugins", "plugins", "Plugin sources, skills, commands and servers"],
	["po-author-hooks", "hooks", "Plugin hooks and hooks.yaml"],
	["po-author-extensions", "api", "Po's API for Pi extensions"],
	["po-use-commands", "commands", "Switching, explain, sync and doctor"],
	["po-use-editing", "editing", "Tags, edits and undo"],
	["po-use-runner", "runner", "Background and interactive commands"],
] as const;

export function helpMode(others: readonly Guide[]): MinorMode {
	return {
		name: "help",
		description: "Let the agent read the guides to Po",
		prompt() {
			const own = PAGES.map(([name, page, description]) => ({
				name,
				description,
				path: packFile(`docs/${page}.md`),
			}));
			const lines = [...own, ...others].map(({ name, description, path }) => `- ${name}: ${description} (${path})`);
			return [readPrompt("help"), ...lines].join("\n");
		},
	};
}
