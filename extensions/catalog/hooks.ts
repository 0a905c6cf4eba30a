import { existsSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../config/diagnostic.ts";
import type { HookGroup } from "../config/hook-groups.ts";
import { nearestName } from "../config/names.ts";
import { isRecord } from "../config/record.ts";
import { optionalText } from "./disk.ts";
import type { PluginInfo } from "./plugin.ts";

/** The events that Po raises, each with a plugin hook's default timeout in seconds. */
export const HOOK_EVENTS = {
	SessionStart: 600,
	UserPromptSubmit: 30,
	PreToolUse: 600,
	PostToolUse: 600,
	PostToolUseFailure: 600,
	Stop: 600,
	SubagentStart: 600,
	SubagentStop: 600,
	PreCompact: 600,
	PostCompact: 600,
	SessionEnd: 1.5,
};
export type HookEvent = keyof typeof HOOK_EVENTS;

export interface Hook {
	/** The same for as long as the hook's definition is. */
	id: string;
	event: string;
	matcher: string;
	/** The `if` rule. */
	rule: string | undefined;
	command: string;
	/** With these, `command` is a program and no shell is involved. */
	args: string[] | undefined;
	timeoutSeconds: number;
	/** `rewake` runs in the background, and wakes the agent on exit code 2. */
	background: false | "quiet" | "rewake";
	/** Only a row of `hooks.yaml` has one. Rows run one at a time, before plugins' hooks. */
	order?: number;
	skipInSubagent?: boolean;
	plugin?: PluginInfo;
	file: string;
	/** Why Po cannot run it, if it cannot. */
	obstacle: string | undefined;
}

export const HOOK_RULE = /^([\w*-]+)(?:\((.*)\))?$/s;
const ROW_TIMEOUT_SECONDS = 10;
const MAX_TIMEOUT_SECONDS = 86_400;
const MAX_HOOKS = 500;

/** Reads a hooks file or a manifest's inline hooks, with or without the `hooks` wrapper. */
export function hooksOf(data: Record<string, unknown>, file: string, plugin: PluginInfo): Hook[] {
	const events = Object.entries(isRecord(data.hooks) ? data.hooks : data).filter(
		([, list]) => typeof list === "object",
	);
	const hooks = events.flatMap(([event, groups]) =>
		[groups].flat().flatMap((group) => {
			const { matcher, hooks: handlers = group } = isRecord(group) ? group : {};
			return [handlers]
				.flat()
				.map((handler) => toHook(event, { matcher, ...(isRecord(handler) && handler) }, file, plugin));
		}),
	);
	if (hooks.length > MAX_HOOKS) throw new Error(`It has ${hooks.length} hooks, and the limit is ${MAX_HOOKS}.`);
	return hooks;
}

export function hooksOfGroup({ rows, at }: HookGroup): Hook[] {
	return rows.map(({ event, pi }, index) => {
		const fields = { timeout: ROW_TIMEOUT_SECONDS, ...pi, type: "module" in pi ? "module" : "command" };
		return { ...toHook(event, fields, at("hooks", index)), order: pi.order ?? 0, skipInSubagent: pi.skipInSubagent };
	});
}

/** A matcher as Claude Code reads it: everything, a list of exact names, or a regex. */
export function compileMatcher(matcher: string): (name: string) => boolean {
	if (matcher === "" || matcher === "*") return () => true;
	if (/^[\w ,|-]+$/.test(matcher)) return (name) => matcher.split(/ *[,|] */).includes(name);
	const regex = new RegExp(matcher);
	return (name) => regex.test(name);
}

function toHook(event: string, fields: Record<string, unknown>, file: string, plugin?: PluginInfo): Hook {
	const timeout = Number(fields.timeout) > 0 ? Number(fields.timeout) : HOOK_EVENTS[event as HookEvent];
	const hook = {
		id: JSON.stringify([plugin?.id, event, fields]),
		event,
		matcher: optionalText(fields.matcher) ?? "",
		rule: optionalText(fields.if),
		command: anchored(optionalText(fields.command) ?? "", plugin),
		args: Array.isArray(fields.args) ? fields.args.map(String) : undefined,
		timeoutSeconds: Math.min(timeout, MAX_TIMEOUT_SECONDS),
		background: fields.asyncRewake === true ? ("rewake" as const) : fields.async === true && ("quiet" as const),
		plugin,
		file,
	};
	return { ...hook, obstacle: obstacleTo(hook, fields) };
}

/** Codex and Cursor plugins name their own scripts as `./script`. */
function anchored(command: string, plugin: PluginInfo | undefined): string {
	const [path] = /^\.\/\S+/.exec(command) ?? [];
	return plugin && path && existsSync(join(plugin.root, path)) ? `\${CLAUDE_PLUGIN_ROOT}${command.slice(1)}` : command;
}

function obstacleTo(
	hook: Omit<Hook, "obstacle">,
	{ type = "command", shell }: Record<string, unknown>,
): string | undefined {
	if (!Object.hasOwn(HOOK_EVENTS, hook.event)) {
		const nearest = nearestName(hook.event, Object.keys(HOOK_EVENTS));
		return `Po has no event "${hook.event}"${nearest ? ` (the nearest is ${nearest})` : ""}`;
	}
	if (type !== "command") return `Po runs only command hooks, and this is of the kind "${type}"`;
	if (!hook.command) return "it has no command";
	if (shell === "powershell") return "Po runs hooks in bash, and this needs PowerShell";
	if ([hook.command, ...(hook.args ?? [])].some((text) => text.includes("${user_config.")))
		return "Po has no user_config values";
	if (!attempt([], "", () => compileMatcher(hook.matcher))) return `its matcher "${hook.matcher}" is no valid regex`;
	if (hook.rule && !HOOK_RULE.test(hook.rule)) return `its if, "${hook.rule}", is not one rule such as Bash(git *)`;
	return undefined;
}
