import { packFile, readPrompt } from "../../config/pack.ts";
import type { Feature } from "../../session/features.ts";
import type { Session } from "../../session/session.ts";

/** Po's guides are the pages of its manual. */
const PAGES = [
	["po-author-config", "configuration", "The configuration files, merging and workspaces"],
	["po-author-modes", "modes", "Major modes, layers and third-party packages"],
	["po-author-domains", "domains", "Which skills and MCP servers load"],
	["po-author-profiles", "profiles", "Personas and environment defaults"],
	["po-author-skills", "plugins", "Writing skills, commands and plugins, and their sources"],
	["po-author-hooks", "hooks", "Plugin hooks and hooks.yaml"],
	["po-author-extensions", "api", "Po's API for Pi extensions"],
	["po-use-commands", "commands", "Switching, explain, sync and doctor"],
	["po-use-plan-and-goal", "plan-and-goal", "Plan mode and goals"],
	["po-use-sessions", "sessions", "Compaction, questions, fast mode, artifacts and the usage log"],
	["po-use-team", "team", "Subagents, their models and limits, and tasks"],
	["po-author-workflows", "workflows", "Writing and running workflows"],
	["po-use-calendar", "calendar", "Scheduled events"],
	["po-use-voice", "voice", "Dictation, auto mode and engines"],
	["po-use-author", "author", "Canvases, notes and the grid"],
	["po-use-method", "method", "The method and its skills"],
	["po-use-editing", "editing", "Tags, edits and undo"],
	["po-use-runner", "runner", "Background and interactive commands"],
] as const;

export default function help({ minorModes }: Session): Feature {
	minorModes.register({
		name: "help",
		description: "Guides to configuring and using Po",
		isFeature: true,
		prompt() {
			const own = PAGES.map(([name, page, description]) => ({
				name,
				description,
				path: packFile(`docs/${page}.md`),
			}));
			const lines = [...own, ...minorModes.guides].map(
				({ name, description, path }) => `- ${name}: ${description} (${path})`,
			);
			return [readPrompt("help"), ...lines].join("\n");
		},
	});
	return {};
}
