import { oncePer } from "../../catalog/once.ts";
import type { Parent } from "../../session/children/anchor.ts";
import { formatTokens } from "../../session/explanation-text.ts";
import { type MonitorAction, monitor, textView } from "../../session/monitor.ts";
import { inert, inertCode, show } from "../../session/output.ts";
import { holderOf } from "../../session/store/lock.ts";
import { transcriptOf } from "./actions.ts";
import { listRow } from "./report.ts";
import type { Run } from "./run.ts";
import type { Team } from "./team.ts";
import { listWorktrees, removeIfMerged } from "./worktree.ts";

const USAGE = "Use /team, or /team list, show ID, steer ID TEXT, stop ID|all, restore ID [TEXT] or clean.";

export async function teamCommand(parent: Parent, team: Team, argument: string): Promise<void> {
	const { ctx } = parent;
	const [, action = "", id = "", text = ""] = /^(\S*)\s*(\S*)\s*(.*)$/s.exec(argument) ?? [];
	const list = (runs: Run[]): Promise<void> =>
		show(ctx, inert(runs.map(listRow).join("\n")) || "There are no subagents.");
	if (!action && ctx.mode === "tui" && team.list().length > 0) return browse(parent, team);
	if (!id && ["", "list"].includes(action)) return list(team.list());
	if (action === "help") return show(ctx, USAGE);
	if (!id && action === "clean") return clean(parent);
	if (id && action === "show") return show(ctx, inertCode(details(team.find(id))));
	if (id && action === "stop") {
		const runs = id === "all" ? team.list().filter(({ isLive }) => isLive) : [team.findLive(id)];
		await Promise.all(runs.map((run) => team.stop(run, "the user")));
		return list(runs);
	}
	if (id && action === "restore") {
		const run = await team.restore(parent, id, text || undefined);
		// Headless, Pi would exit.
		if (!ctx.hasUI) await run.done;
		return list([run]);
	}
	if (action !== "steer" || !text) throw new Error(USAGE);
	team.findLive(id).line.post("child", { kind: "steer", text });
	await show(ctx, "It gets the message after its current step.");
}

function details(run: Run): string {
	const { model, tokens, error, kept } = run.record;
	return [transcriptOf(run), "", error, kept, `${model} · ${formatTokens(tokens)} tokens`]
		.filter((line, index) => line || index === 1)
		.join("\n");
}

function browse(parent: Parent, team: Team): Promise<void> {
	const ended = oncePer(({ id, record }: Run) => `${id} ${record.endedAt}`, details);
	const steer = async (run: Run): Promise<void> => {
		const text = (await parent.ctx.ui.input(`Steer ${run.id}`))?.trim();
		if (text) team.findLive(run.id).line.post("child", { kind: "steer", text });
	};
	const actions = (run: Run): MonitorAction[] =>
		run.isLive
			? [
					{ key: "m", label: "steer", asks: true, run: () => steer(run) },
					{ key: "s", label: "stop", run: () => team.stop(run, "the user") },
				]
			: [{ key: "r", label: "restore", run: () => team.restore(parent, run.id) }];
	return monitor(parent.ctx, () =>
		team.list().map((run) => ({
			id: run.id,
			text: listRow(run),
			isLive: run.isLive,
			view: (width) => textView(run.isLive ? details(run) : ended(run), width),
			actions: actions(run),
		})),
	);
}

async function clean({ ctx }: Parent): Promise<void> {
	const lines: string[] = [];
	for (const worktree of await listWorktrees(ctx.cwd)) {
		const reason = holderOf(`${worktree.path}.lock`)
			? "it is in use"
			: await removeIfMerged(worktree, { keepIgnored: false });
		lines.push(reason ? `Kept ${worktree.path}: ${reason}.` : `Removed ${worktree.path}.`);
	}
	await show(ctx, inert(lines.join("\n")) || "Po has no worktrees of this repository.");
}
