import { type ExtensionAPI, parseArgs } from "@earendil-works/pi-coding-agent";
import type { Choice } from "../config/config.ts";
import { parseDomains, parseOptional } from "../selection/selection.ts";
import { splitWords } from "./skill-text.ts";

/** Pi's command line. A factory cannot use `getFlag`, which has only defaults then and never sees Pi's own flags. */
export type Args = ReturnType<typeof parseArgs> & {
	/** Set for a child that is only measured. */
	inspecting?: boolean;
};

const FLAGS = {
	"major-mode": { type: "string", description: "Start in this major mode" },
	domains: { type: "string", description: "Start with these domains, separated by commas" },
	"no-domains": { type: "boolean", description: "Start with no skills and no MCP servers" },
	profile: { type: "string", description: "Start with this profile, or none" },
	workspace: { type: "string", description: "Start in this workspace of the repository, or none" },
	"emit-mcp": { type: "string", description: "Write the selected MCP servers to mcp.json in this folder, then exit" },
	explain: { type: "boolean", description: "Show what would load, why and at what cost, then exit (add --json)" },
} as const;

export function readArgs(): Args {
	const args = parseArgs(process.argv.slice(2));
	// The program turns Pi's MCP client off, which says nothing about the children's.
	const call = launcherCall(args);
	return call ? { ...args, noMcp: !call.mcp } : args;
}

/** The `po` program passes a feature's command its words as JSON, so that they arrive as they were typed. */
export function launcherCall({ print, messages }: Args): { name: string; mcp: boolean } | undefined {
	const [, name, mcp] =
		(print && /^\/(workflow|calendar) \{"mcp":(true|false),"words":/.exec(messages[0] ?? "")) || [];
	return name ? { name, mcp: mcp === "true" } : undefined;
}

export function commandWords(argument: string): string[] {
	const words: string[] = argument.startsWith('{"mcp":') ? JSON.parse(argument).words : splitWords(argument);
	// Node's parser would take a prompt that starts with a dash for an option.
	const index = words.indexOf("--prompt");
	return index < 0 || !/^-.*\s/s.test(words[index + 1] ?? "")
		? words
		: words.toSpliced(index, 2, `--prompt=${words[index + 1]}`);
}

export function registerFlags(pi: ExtensionAPI, args: Args): void {
	for (const [name, flag] of Object.entries(FLAGS)) pi.registerFlag(name, flag);
	// Claimed only beside --explain, because two extensions with one flag stop Pi.
	if (args.unknownFlags.has("explain")) pi.registerFlag("json", { type: "boolean" });
}

export function hasSelectionFlag({ unknownFlags }: Args): boolean {
	return Object.keys(FLAGS).some((name) => name !== "explain" && name !== "emit-mcp" && unknownFlags.has(name));
}

export function resumes(args: Args): boolean {
	return Boolean(args.continue || args.resume || args.session || args.sessionId || args.fork);
}

export function exitsAtStart({ unknownFlags, inspecting = false }: Args): boolean {
	return inspecting || unknownFlags.has("explain") || unknownFlags.has("emit-mcp");
}

/** As `po init` and `po doctor` do. */
export function runsOnlyPoCommand({ print, messages, fileArgs }: Args): boolean {
	return Boolean(print) && messages.length === 1 && fileArgs.length === 0 && /^\/po\s/.test(messages[0] ?? "");
}

/** A launch that only reports, and so is no session to a hook. */
export function isInspecting(args: Args): boolean {
	return exitsAtStart(args) || runsOnlyPoCommand(args) || Boolean(args.help);
}

export function isOffline(args: Args): boolean {
	return Boolean(args.offline) || /^(?:1|true|yes)$/i.test(process.env.PI_OFFLINE ?? "");
}

export function mayDownload(args: Args): boolean {
	return !isInspecting(args) && !isOffline(args);
}

export function flagChoice({ unknownFlags }: Args): Partial<Choice> {
	const off = unknownFlags.get("no-domains");
	if (typeof off === "string" && off !== "") {
		throw new Error(`--no-domains takes no value, but Pi read "${off}" as one. Use --domains none before a prompt.`);
	}
	if (off !== undefined && unknownFlags.has("domains"))
		throw new Error("Use either --domains or --no-domains, not both.");
	const read = (name: string): string | undefined => {
		const value = unknownFlags.get(name);
		if (typeof value === "boolean") throw new Error(`--${name} needs a value.`);
		return value;
	};
	const workspace = read("workspace");
	const choice = choiceOf(
		[read("major-mode"), "--major-mode"],
		off !== undefined ? ["none", "--no-domains"] : [read("domains"), "--domains"],
		[read("profile"), "--profile"],
	);
	return workspace === undefined
		? choice
		: { ...choice, workspace: { value: parseOptional(workspace), source: "--workspace" } };
}

export function environmentChoice({ PO_MAJOR_MODE, PO_DOMAINS, PO_PROFILE }: NodeJS.ProcessEnv): Partial<Choice> {
	return choiceOf([PO_MAJOR_MODE, "PO_MAJOR_MODE"], [PO_DOMAINS, "PO_DOMAINS"], [PO_PROFILE, "PO_PROFILE"]);
}

type Given = [text: string | undefined, source: string];

/** An empty value means no domains and no profile. A session always has a mode, so there it means unset. */
function choiceOf(mode: Given, domains: Given, profile: Given): Partial<Choice> {
	return {
		...(mode[0] && { majorMode: { value: mode[0].trim(), source: mode[1] } }),
		...(domains[0] !== undefined && { domains: { value: parseDomains(domains[0]), source: domains[1] } }),
		...(profile[0] !== undefined && { profile: { value: parseOptional(profile[0]), source: profile[1] } }),
	};
}
