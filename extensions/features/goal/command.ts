import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Diagnostic } from "../../config/diagnostic.ts";
import { requireModel, startRun } from "../../session/commands/command.ts";
import { formatTokens } from "../../session/explanation-text.ts";
import { inert, notify, show } from "../../session/output.ts";
import { pick } from "../../session/picker.ts";
import type { Session } from "../../session/session.ts";
import { type Goal, type GoalSpec, isOpen, newGoal, parseSpec } from "./goal.ts";
import { readHistory } from "./history.ts";
import type { Pursuit } from "./pursuit.ts";

/** A word is a subcommand only where it cannot be the start of a goal, so "clear the cache" is a goal. */
const SUBCOMMAND = /^(?:(status|pause|resume|clear|history|edit|)|(restart)\s+(\d+))$/i;

const USAGE =
	'Use /goal [--tokens N] [--check "command"] text, or status, pause, resume, edit, clear, history or restart N.';

export async function goalCommand(
	session: Session,
	pursuit: Pursuit,
	argument: string,
	ctx: ExtensionCommandContext,
): Promise<void> {
	const pursue = async (goal: Goal, lead: string): Promise<void> => {
		if (!session.hasFeature("goal")) throw new Error('This mode lacks the feature "goal".');
		requireModel(ctx);
		pursuit.update(ctx, goal);
		await startRun(session.pi, ctx, `${lead}: ${goal.text}`);
		if (!ctx.hasUI && pursuit.goal?.status !== "complete") process.exitCode = 1;
	};
	const start = async (spec: GoalSpec): Promise<void> => {
		// These are guesses at a command, and no goal.
		if (/^(?:stop|cancel|restart|start|continue|off|on|end|help|list|)$/i.test(spec.text)) throw new Error(USAGE);
		if (isOpen(pursuit.goal))
			throw new Error("This session has a goal. Change it with /goal edit, or end it with /goal clear.");
		await pursue(newGoal(spec), "Goal");
	};
	const { goal } = pursuit;
	const [isSubcommand, word, restart, number] = SUBCOMMAND.exec(argument) ?? [];
	const editing = isOpen(goal) ? /^edit(?:\s+(.*))?$/is.exec(argument) : undefined;
	const name = (word ?? restart)?.toLowerCase();
	if (isSubcommand === undefined && !editing) return start(parseSpec(argument));
	if (name === "history" || name === "restart") {
		const chosen = await fromHistory(ctx, number);
		return chosen && start(chosen);
	}
	if (!isOpen(goal))
		return name && name !== "status"
			? Promise.reject(new Error("This session has no goal."))
			: show(ctx, goal ? inert(describe(goal, pursuit)) : "This session has no goal.");
	if (name === "pause" || name === "clear") return pursuit.close(ctx, name === "pause" ? "paused" : "cleared");
	if (name === "resume")
		return pursue({ ...goal, status: "active", note: undefined, base: goal.used }, "Resume the goal");
	if (!editing) return show(ctx, inert(describe(goal, pursuit)));

	const text = editing[1] ?? (ctx.hasUI ? await ctx.ui.editor("The goal", goal.text) : undefined);
	if (text === undefined || !isOpen(pursuit.goal)) return;
	const spec = parseSpec(text.trim());
	const edited = { ...pursuit.goal, ...spec, text: spec.text || goal.text };
	if (edited.status === "active") return pursue(edited, "The goal is now");
	pursuit.update(ctx, edited);
	await show(ctx, inert(describe(edited, pursuit)));
}

function describe(goal: Goal, pursuit: Pursuit): string {
	const { used, base } = goal;
	const limits = pursuit.limits(goal);
	const usage = (["turns", "tokens"] as const).map(
		(unit) => `${formatTokens(used[unit])} of ${formatTokens(base[unit] + limits[unit])} ${unit}`,
	);
	return [`Goal (${goal.status}): ${goal.text}`, goal.note, goal.check && `Check: ${goal.check}`, usage.join(", ")]
		.filter(Boolean)
		.join("\n");
}

/** The goal with that number, or the one that the user picks. With no terminal it only lists them. */
async function fromHistory(ctx: ExtensionCommandContext, number: string | undefined): Promise<Goal | undefined> {
	const problems: Diagnostic[] = [];
	const goals = readHistory(ctx.cwd, problems);
	for (const { source, message } of problems) notify(ctx, `${source}: ${message}`);
	if (number && !goals[Number(number) - 1]) throw new Error(`There is no goal ${number}. /goal history lists them.`);
	if (number) return goals[Number(number) - 1];
	const items = goals.map(({ status, startedAt, text }, index) => ({
		name: `${index + 1} ${status}`,
		description: `${new Date(startedAt).toLocaleDateString()}  ${text.replace(/\s+/g, " ").slice(0, 100)}`,
	}));
	if (ctx.mode === "tui" && items.length > 0) {
		const [chosen = ""] =
			(await pick(ctx, { title: "Goals in this repository", items, selected: [], verb: "restart" })) ?? [];
		return goals[Number.parseInt(chosen, 10) - 1];
	}
	await show(
		ctx,
		inert(items.map(({ name, description }) => `${name.padEnd(12)} ${description}`).join("\n")) ||
			"This repository has had no goals.",
	);
	return undefined;
}
