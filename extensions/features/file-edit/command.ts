import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { realPath, resolvePath } from "../../config/places.ts";
import { untilIdle } from "../../session/commands/command.ts";
import { show } from "../../session/output.ts";
import { browse } from "./browser.ts";
import { undoEntry } from "./entries.ts";
import { type Change, changeLabel, diffOf, readHistory, turnLabel } from "./history.ts";
import type { VersionStore } from "./store.ts";
import { undo } from "./undo.ts";

const USAGE = "Use /edits, /edits N, /edits undo [N], /edits undo file PATH or /edits undo turn [N].";
const MAX_LISTED_DIFFS = 20;

export async function runEdits(
	pi: ExtensionAPI,
	store: VersionStore,
	argument: string,
	ctx: ExtensionCommandContext,
): Promise<void> {
	if (argument.startsWith("undo")) await untilIdle(ctx);
	const history = readHistory(ctx);
	if (history.length === 0) return show(ctx, "No edits in this session.");
	if (/^\d+$/.test(argument)) return show(ctx, list(store, [numbered(history, argument)]));
	if (!argument && ctx.mode !== "tui") return show(ctx, list(store, history));

	const chosen = argument ? choose(history, argument, ctx.cwd) : await browse(ctx, store, history);
	if (!chosen) return;
	const open = chosen.filter(({ undone }) => !undone);
	if (open.length === 0) throw new Error("There is nothing left to undo there.");
	const labels = open.map(changeLabel).join("\n");
	if (!argument && !(await ctx.ui.confirm("Undo?", labels))) return;
	await untilIdle(ctx);
	undo(store, readHistory(ctx), open, (changes) => {
		undoEntry.append(pi, { changes: changes.map(({ id }) => id) });
		const content = `The user undid ${changes.length} of your changes to ${changes[0]?.name}. Read it before editing it.`;
		pi.sendMessage({ customType: "po-undo-note", content, display: false });
	});
	await show(ctx, `Undid:\n${labels}`);
}

function choose(history: Change[], argument: string, cwd: string): Change[] {
	const [matched, scope, target] = /^undo(?:\s+(file|turn))?(?:\s+(.+))?$/.exec(argument) ?? [];
	if (!matched || (scope === "file" ? !target : !/^\d*$/.test(target ?? ""))) throw new Error(USAGE);
	const last = history.findLast(({ undone }) => !undone);
	if (!scope) return target ? [numbered(history, target)] : history.filter((change) => change === last);
	const path = realPath(resolvePath(cwd, target?.replace(/^@?(["']?)(.*)\1$/, "$2") ?? ""));
	const chosen = history.filter((change) =>
		scope === "file" ? change.path === path : change.turn === Number(target ?? last?.turn),
	);
	if (chosen.length === 0 && target) throw new Error(`This session has no edit in the ${scope} ${target}.`);
	return chosen;
}

function numbered(history: Change[], number: string): Change {
	const change = history[Number(number) - 1];
	if (!change) throw new Error(`There is no edit ${number}. This session has ${history.length}.`);
	return change;
}

function list(store: VersionStore, changes: Change[]): string {
	const rows = changes.flatMap((change, index) => [
		...(change.turn === changes[index - 1]?.turn ? [] : [turnLabel(change)]),
		`  ${changeLabel(change)}`,
		...(index < changes.length - MAX_LISTED_DIFFS ? [] : [diffOf(store, change).replace(/^/gm, "    ")]),
	]);
	return rows.join("\n");
}
