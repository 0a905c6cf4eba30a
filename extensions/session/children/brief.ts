import type { Choice } from "../../config/config.ts";
import type { Loadout } from "../../selection/loadout.ts";
import type { Sources } from "../../selection/selection.ts";
import type { Line } from "./line.ts";

/** What Po in a child session is told by the session that starts it. */
export interface Brief {
	sources: Pick<Sources, "config" | "catalog">;
	choice: Choice;
	/** The folder whose Pi files apply. A worktree lacks those that are not committed. */
	home: string;
	/** Whether the child runs Pi's MCP client. */
	hostMcp: boolean;
	minorModes: string[];
	/** Whether a minor mode of the parent's binds the child now. */
	inherits(minorMode: string): boolean;
	/** A section of the system prompt. */
	instructions: string;
	env: Record<string, string>;
	/** The parent's folder for them, if it shares that. */
	artifacts: string | undefined;
	/** 1 for a child of the user's session. */
	depth: number;
	signal: AbortSignal;
	subagent?: Subagent;
	/** What its own subagents use, unless they are asked for with another model. */
	subagents?: { model?: string; thinking?: string };
}

/** A child that works for its parent's model, as opposed to a workflow's step or a calendar's event. */
export interface Subagent {
	id: string;
	/** The agent's name, which hooks match. */
	type: string;
	line: Line;
	/** Whether it was asked for in plan mode. */
	isPlanned: boolean;
	/** The parent's hooks. They may be guards, which other domains must not lift. */
	hooks: Loadout["hooks"];
	/** The session whose task graph it shares. */
	taskList: string;
}

/** Features that need the user, or that would let unattended work start more of itself. */
const FOR_THE_USER = ["goal", "workflow", "calendar", "voice", "author"];

/** A loadout as it is in a child. */
export function forChild(loadout: Loadout, { env, subagent }: Pick<Brief, "env" | "subagent">): Loadout {
	const hooks = new Map([...(subagent?.hooks ?? []), ...loadout.hooks].map((hook) => [hook.id, hook]));
	return {
		...loadout,
		features: loadout.features.filter(({ name }) => !FOR_THE_USER.includes(name)),
		commands: [],
		hooks: [...hooks.values()].filter(({ skipInSubagent }) => !subagent || !skipInSubagent),
		env: { ...loadout.env, ...env },
	};
}
