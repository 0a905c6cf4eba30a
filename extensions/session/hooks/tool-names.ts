import type { Loadout } from "../../selection/loadout.ts";
import { serverNamespace, serverOfTool } from "../../selection/servers.ts";

export const CLAUDE_NAMES = new Map(
	Object.entries({
		bash: "Bash",
		read: "Read",
		write: "Write",
		edit: "Edit",
		grep: "Grep",
		find: "Glob",
		ls: "LS",
		subagent: "Agent",
	}),
);

/** A tool's name in Claude Code, then any other that a matcher may use. */
export function toolNames({ servers }: Loadout, tool: string): string[] {
	const use = serverOfTool(servers, tool);
	if (!use) return [CLAUDE_NAMES.get(tool) ?? tool, tool];
	const { name, plugin } = use.server;
	const own = tool.slice(serverNamespace(use.name).length);
	const names = [...(plugin ? [`mcp__plugin_${plugin.name}_${name}${own}`] : []), `mcp__${name}${own}`, tool];
	return [...names, ...names.map((other) => other.replace(own, own.replace(/(?<=[^_])_/g, "-")))];
}
