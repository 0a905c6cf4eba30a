import { matchesPattern } from "../../config/names.ts";
import type { Args } from "../launch.ts";

/** Names and patterns, as Pi's `--tools` and `--exclude-tools` take them. */
export type ToolLimits = Pick<Args, "tools" | "excludeTools">;

const DEFAULT_TOOLS = ["read", "bash", "edit", "write"];

/** A list of +name and -name changes the defaults, and is no allowlist. */
export function allowlist(tools: string[] | undefined): string[] | undefined {
	return tools?.some((name) => /^[+-]/.test(name)) ? undefined : tools;
}

/** The tools that both allow. Where one pattern only overlaps another, that is none of them. */
export function narrow(outer: ToolLimits, inner: ToolLimits): ToolLimits {
	const excludeTools = [...(outer.excludeTools ?? []), ...(inner.excludeTools ?? [])];
	const allowed = allowlist(outer.tools);
	if (!inner.tools) return { tools: outer.tools, excludeTools };
	const within = (names: string[], patterns: string[]): string[] =>
		names.filter((name) => patterns.some((pattern) => matchesPattern(pattern, name)));
	const tools = allowed ? [...within(inner.tools, allowed), ...within(allowed, inner.tools)] : inner.tools;
	// Pi's allowlist lets MCP tools through unless it names one.
	const mcp = tools.some((name) => name.startsWith("mcp__") || name === "*") ? [] : ["mcp__*", "*_mcp_resource*"];
	return { tools: [...new Set(tools)], excludeTools: [...excludeTools, ...mcp] };
}

/** What the user has turned off without an allowlist. A child's own allowlist would turn it on again. */
export function turnedOff({ tools = [], noTools, noBuiltinTools }: Args, defaultTools: string[] = []): string[] {
	const isNamed = (name: string, list: string[]): boolean =>
		list.some((entry) => matchesPattern(entry.replace(/^\+/, ""), name));
	const isList = defaultTools.some((name) => !/^[+-]/.test(name));
	const absent = [...DEFAULT_TOOLS, ...(noTools || noBuiltinTools ? ["grep", "find", "ls"] : [])].filter(
		(name) => noTools || noBuiltinTools || (isList && !isNamed(name, defaultTools)),
	);
	const removed = [...defaultTools, ...tools].flatMap((name) => (name.startsWith("-") ? name.slice(1) : []));
	return [...absent, ...removed].filter((name) => !isNamed(name, tools));
}
