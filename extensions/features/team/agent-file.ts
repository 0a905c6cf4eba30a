import { fieldText, parseMarkdown, readMarkdown } from "../../catalog/front-matter.ts";
import { expandVariables, pluginVariables } from "../../catalog/variables.ts";
import { answeringTo } from "../../selection/components.ts";
import type { Loadout } from "../../selection/loadout.ts";
import { serverNamespace } from "../../selection/servers.ts";
import type { SelectedAgent } from "../../selection/toolbox.ts";
import type { ToolLimits } from "../../session/children/tool-limits.ts";
import { CLAUDE_NAMES } from "../../session/hooks/tool-names.ts";

export interface AgentFile {
	instructions: string;
	limits: ToolLimits;
	hint: { model?: string; thinking?: string };
	maxTurns: number | undefined;
	worktree: boolean;
}

const PI_NAMES = new Map(
	Object.entries({
		...Object.fromEntries([...CLAUDE_NAMES].map(([own, claude]) => [claude.toLowerCase(), own])),
		multiedit: "edit",
		askuserquestion: "ask_user",
	}),
);

/** Reads an agent in Claude Code's format, for a child with `loadout`. */
export function readAgentFile({ path, plugin }: SelectedAgent, loadout: Loadout, repository: string): AgentFile {
	const { fields, body } = parseMarkdown(readMarkdown(path));
	const skills = (words(fields.skills) ?? []).flatMap((name) => answeringTo(name, loadout.skills));
	const reading = skills.map((skill) => `Before you start, read the skill ${skill.path}.`);
	return {
		instructions: [expandVariables(body.trim(), pluginVariables(plugin, repository), new Set()), ...reading].join(
			"\n\n",
		),
		limits: mapLimits(words(fields.tools), words(fields.disallowedTools) ?? [], loadout),
		hint: { model: fieldText(fields.model).replace(/\[.*/, ""), thinking: fieldText(fields.effort) },
		maxTurns: Number(fields.maxTurns) > 0 ? Number(fields.maxTurns) : undefined,
		worktree: fields.isolation === "worktree",
	};
}

/** Claude Code's tool names or Pi's, as Pi's. A rule such as `Bash(git *)` grants nothing, and forbids the whole tool. */
export function mapLimits(
	allowed: string[] | undefined,
	forbidden: string[],
	{ servers }: Pick<Loadout, "servers">,
): ToolLimits {
	const toPi = (name: string): string[] => {
		if (!name.startsWith("mcp__")) return [name === "Task" ? "subagent" : (PI_NAMES.get(name.toLowerCase()) ?? name)];
		const [, server = "", ...tool] = name.split("__");
		const meant = servers.filter(({ name: listed, server: { name: own, plugin } }) =>
			[listed, own, `plugin_${plugin?.name}_${own}`].includes(server),
		);
		const namespaces = meant.length > 0 ? meant.map((use) => serverNamespace(use.name)) : [serverNamespace(server)];
		return namespaces.map((namespace) => `${namespace}__${tool.join("__").replaceAll("-", "_") || "*"}`);
	};
	const granted = allowed?.includes("*")
		? undefined
		: allowed?.filter((name) => /^\w[\w*-]*$/.test(name)).flatMap(toPi);
	const companions = [
		...(granted?.includes("bash") ? ["runs"] : []),
		...(granted?.some((name) => name.startsWith("mcp__")) ? ["codemode"] : []),
	];
	return {
		tools: granted && [...granted, ...companions, "intercom"],
		excludeTools: forbidden.flatMap((name) => toPi(name.replace(/\(.*/s, ""))),
	};
}

/** A list, or a string of names and rules. Another kind of value is a list of nothing. */
function words(value: unknown): string[] | undefined {
	if (value === undefined || value === null) return undefined;
	return fieldText(value).match(/[^\s,()[\]"']+(?:\((?:[^()]|\([^()]*\))*\)?)?/g) ?? [];
}
