import { unknownName } from "../../config/names.ts";
import { readPrompt } from "../../config/pack.ts";
import { answeringTo } from "../../selection/components.ts";
import { type Loadout, resolveLoadout } from "../../selection/loadout.ts";
import { parseOptional } from "../../selection/selection.ts";
import type { SelectedAgent } from "../../selection/toolbox.ts";
import type { Parent } from "../../session/children/anchor.ts";
import type { ChildSpec } from "../../session/children/create.ts";
import { chooseModels } from "../../session/children/model-policy.ts";
import { narrow } from "../../session/children/tool-limits.ts";
import { copyConversation } from "../../session/children/transcript.ts";
import type { Delegation } from "../../session/features.ts";
import { taskListOf } from "../../session/task-list.ts";
import { mapLimits, readAgentFile } from "./agent-file.ts";

/** A request that has been checked, with all that it takes from the parent as the parent is now. */
export interface Prepared
	extends Pick<ChildSpec, "sources" | "choice" | "instructions" | "models" | "limits" | "attended"> {
	/** With the domains and the profile spelt out, so that a restored run has the same. */
	request: Delegation;
	name: string;
	cwd: string;
	hooks: Loadout["hooks"];
	taskList: string;
	conversation: ReturnType<typeof copyConversation>;
	maxTurns: number | undefined;
	worktree: boolean;
	isPlanned: boolean;
}

export function prepare(parent: Parent, request: Delegation): Prepared {
	const { session, ctx } = parent;
	const { sources } = session;
	if (session.error || !sources) throw session.error;
	if (!request.task.trim()) throw new Error("The task is empty.");
	const own = session.loadout.choice;
	const choice = {
		...own,
		domains: request.domains
			? { value: request.domains.filter((name) => name !== "none"), source: "domains" }
			: own.domains,
		profile: request.profile ? { value: parseOptional(request.profile), source: "profile" } : own.profile,
	};
	const loadout = resolveLoadout(sources, choice);
	if (request.domains && loadout.withheld.length > 0)
		throw new Error(`The repository is not trusted, and those domains need its ${loadout.withheld.join(", ")}.`);

	const agent = request.agent ? findAgent(request.agent, loadout, session.loadout) : undefined;
	const file = agent && readAgentFile(agent, loadout, sources.config.places.repository);
	const worktree = Boolean(request.worktree || file?.worktree);
	const isPlanning = session.minorModes.isOn("plan");
	if (request.worktree && isPlanning) throw new Error("Plan mode makes no worktrees. Leave worktree out.");
	const excluded = (session.featureConfig("team").excludeTools ?? []) as string[];
	const tools = request.tools?.length ? request.tools : undefined;
	return {
		request: { ...request, domains: loadout.selection.domains, profile: loadout.selection.profile ?? "none" },
		name: agent?.name ?? "delegate",
		sources,
		choice,
		instructions: [readPrompt("delegate"), file?.instructions, request.systemPrompt].filter(Boolean).join("\n\n"),
		models: chooseModels(parent, { ...request, hint: file?.hint }),
		limits: narrow(file?.limits ?? {}, mapLimits(tools, excluded, loadout)),
		attended: ctx.hasUI,
		cwd: ctx.cwd,
		hooks: session.loadout.hooks,
		taskList: taskListOf(session, ctx),
		conversation: request.fork ? copyConversation(ctx) : [],
		maxTurns: file?.maxTurns,
		worktree: worktree && !isPlanning,
		isPlanned: isPlanning,
	};
}

function findAgent(name: string, ...loadouts: Loadout[]): SelectedAgent {
	const [agent, ...others] =
		loadouts.map(({ agents }) => answeringTo(name, agents)).find(({ length }) => length > 0) ?? [];
	if (others.length > 0)
		throw new Error(
			`Several agents are called "${name}": ${[agent, ...others].map((match) => match?.name).join(", ")}.`,
		);
	if (agent) return agent;
	const names = loadouts.flatMap(({ agents }) => agents.map((other) => other.name));
	throw new Error(`${unknownName("agent", name, names)} Leave agent out for a plain delegate.`);
}
