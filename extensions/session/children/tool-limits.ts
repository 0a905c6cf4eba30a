import { matchesPattern } from "../../config/names.ts";
import type { Args } from "../launch.ts";

/** Names and patterns, as Pi's `--tools` and `--exclude-tools` take them. */
export type ToolLimits = Pick<Args, "tools" | "excludeTools">;

/** The tools that both allow. Where one pattern only overlaps another, that is none of them. */
export function narrow(outer: ToolLimits, inner: ToolLimits): ToolLimits {
	const excludeTools = [...(outer.excludeTools ?? []), ...(inner.excludeTools ?? [])];
	// A list of +name and -name changes the defaults, and is no allowlist.
	const allowed = outer.tools?.some((name) => /^[+-]/.test(name)) ? undefined : outer.tools;
	if (!inner.tools) return { tools: outer.tools, excludeTools };
	const within = (names: string[], patterns: string[]): string[] =>
		names.filter((name) => patterns.some((pattern) => matchesPattern(pattern, name)));
	const tools = allowed ? [...within(inner.tools, allowed), ...within(allowed, inner.tools)] : inner.tools;
	// Pi's allowlist lets MCP tools through unless it names one.
	const mcp = tools.some((name) => name.startsWith("mcp__") || name === "*") ? [] : ["mcp__*", "*_mcp_resource*"];
	return { tools: [...new Set(tools)], excludeTools: [...excludeTools, ...mcp] };
}
