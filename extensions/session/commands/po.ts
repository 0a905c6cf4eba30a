import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { FILE_NAMES } from "../../config/files.ts";
import { unknownName } from "../../config/names.ts";
import { show } from "../output.ts";
import type { Session } from "../session.ts";
import { workspaceItems } from "./choices.ts";
import { complete, reportingErrors, untilIdle } from "./command.ts";
import { switchWorkspace } from "./switch.ts";

interface Subcommand {
	name: string;
	description: string;
	/** The words that may follow. */
	words: readonly string[];
	/** The names that may follow, which `run` checks itself. */
	names?(session: Session): { name: string; description?: string }[];
	run(session: Session, ctx: ExtensionCommandContext, words: string[]): Promise<void>;
}

const SUBCOMMANDS: Subcommand[] = [
	{
		name: "explain",
		description: "Show what loaded, why, and what it costs",
		words: ["--json"],
		async run(session, ctx, words) {
			const { showExplanation } = await import("./explain.ts");
			await untilIdle(ctx);
			await showExplanation(session, ctx, words.includes("--json"));
		},
	},
	{
		name: "status",
		description: "Show repository, workspace and selection",
		words: [],
		run: async (session, ctx) => (await import("./status.ts")).showStatus(session, ctx),
	},
	{
		name: "workspace",
		description: "Choose a workspace of this repository, or none",
		words: [],
		names: ({ sources }) => (sources ? workspaceItems(sources) : []),
		run: switchWorkspace,
	},
	{
		name: "minor",
		description: "List the minor modes, or switch one",
		words: ["on", "off"],
		names: ({ minorModes }) => minorModes.all(),
		run: async (...args) => (await import("./minor.ts")).switchMinorMode(...args),
	},
	{
		name: "help",
		description: "Let the agent read the guides to Po",
		words: ["on", "off"],
		run: async (session, ctx, words) =>
			(await import("./minor.ts")).switchMinorMode(session, ctx, ["help", ...words]),
	},
	{
		name: "sync",
		description: "Install and update what every layer and domain needs",
		words: ["--check"],
		run: async (...args) => (await import("./sync.ts")).sync(...args),
	},
	{
		name: "doctor",
		description: "Check the set-up, and say what to do",
		words: ["--mcp"],
		run: async (...args) => (await import("./doctor.ts")).doctor(...args),
	},
	{
		name: "usage",
		description: "Set what domains, skills and servers cost against their use",
		words: [],
		async run(session, ctx) {
			const log = session.features.get("log");
			if (!log?.showUsage) throw session.error ?? new Error('This mode lacks the feature "log".');
			await log.showUsage(ctx);
		},
	},
	{
		name: "plugins",
		description: "List the plugins that domains can name",
		words: ["--json"],
		run: async (...args) => (await import("./plugins.ts")).listPlugins(...args),
	},
	{
		name: "init",
		description: "Write commented starter files",
		words: ["--local", "--force"],
		run: async (...args) => (await import("./init.ts")).init(...args),
	},
	{
		name: "edit",
		description: "Open a configuration file, then apply it",
		words: [...FILE_NAMES, "--local"],
		run: async (...args) => (await import("./edit.ts")).edit(...args),
	},
	{
		name: "trust",
		description: "Decide whether this repository's files count",
		words: [],
		run: async (session, ctx) => (await import("./trust.ts")).askTrust(session, ctx),
	},
	{
		name: "host-mcp",
		description: "Turn off Pi's built-in MCP client in favour of Po's copy",
		words: [],
		run: async (_session, ctx) => (await import("./host-mcp.ts")).hostMcp(ctx),
	},
];

export function registerPoCommand(session: Session): void {
	session.pi.registerCommand("po", {
		description: `Po: ${SUBCOMMANDS.map(({ name }) => name).join(", ")}`,
		getArgumentCompletions: (argument) => {
			const [, head = "", word = ""] = /^(.*\s)?(.*)$/s.exec(argument) ?? [];
			if (!head.trim()) return complete(head, word, SUBCOMMANDS);
			const [first, second] = head.trim().split(/\s+/);
			const command = SUBCOMMANDS.find(({ name }) => name === first);
			const options = (!second && command?.names?.(session)) || (command?.words ?? []).map((name) => ({ name }));
			return complete(head, word, options);
		},
		handler: reportingErrors(async (argument, ctx) => {
			const [name = "", ...words] = argument.split(/\s+/);
			if (!name) return show(ctx, SUBCOMMANDS.map(usage).join("\n"));
			const command = SUBCOMMANDS.find((candidate) => candidate.name === name);
			const names = SUBCOMMANDS.map((candidate) => candidate.name);
			if (!command) throw new Error(unknownName("command", name, names));
			if (words.includes("--help")) return show(ctx, usage(command));
			const stray = !command.names && words.find((word) => !command.words.includes(word));
			if (stray) throw new Error(`/po ${name}: ${unknownName("argument", stray, command.words)}`);
			await command.run(session, ctx, words);
		}),
	});
}

function usage({ name, words, description }: Subcommand): string {
	return `/po ${name.padEnd(11)}${description}${words.length > 0 ? ` [${words.join(" ")}]` : ""}`;
}
