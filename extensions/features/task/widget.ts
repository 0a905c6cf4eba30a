import { existsSync, type FSWatcher, watch } from "node:fs";
import { basename, dirname } from "node:path";
import type { ExtensionContext, ThemeColor } from "@earendil-works/pi-coding-agent";
import { truncateToWidth } from "@earendil-works/pi-tui";
import { attempt } from "../../config/diagnostic.ts";
import type { Session } from "../../session/session.ts";
import type { Board } from "./board.ts";
import type { Task } from "./graph.ts";
import { taskLines, unfinished } from "./view.ts";

const KEY = "po-tasks";
const MAX_ROWS = 4;
const COLORS: Record<Task["status"], ThemeColor> = {
	in_progress: "accent",
	failed: "error",
	pending: "muted",
	completed: "dim",
};

/** Shows the open tasks above the editor, whoever changes them. Returns what looks at the board anew. */
export function showWidget(
	session: Session,
	boardOf: (ctx: ExtensionContext) => Board,
): (ctx: ExtensionContext) => void {
	let watcher: FSWatcher | undefined;
	let isShown = false;
	const draw = (ctx: ExtensionContext, board: Board): void => {
		const graph = session.hasFeature("task") ? attempt([], board.path, () => board.read()) : undefined;
		const open = graph ? unfinished(graph) : [];
		if (!graph || open.length === 0) {
			if (isShown) ctx.ui.setWidget(KEY, undefined);
			isShown = false;
			return;
		}
		const order = Object.keys(COLORS);
		const shown = open.toSorted((a, b) => order.indexOf(a.status) - order.indexOf(b.status)).slice(0, MAX_ROWS);
		const more = open.length > MAX_ROWS ? `, ${open.length - MAX_ROWS} more in /tasks` : "";
		const head = `Tasks: ${graph.tasks.length - open.length} of ${graph.tasks.length} done${more}`;
		const lines = taskLines(graph, shown);
		isShown = true;
		if (ctx.mode !== "tui") ctx.ui.setWidget(KEY, [head, ...lines]);
		else
			ctx.ui.setWidget(KEY, (tui, theme) => ({
				invalidate() {},
				// A dialog has taken the editor's place, and needs the rows.
				render: (width) =>
					!(
						"getText" in
						((tui as { getFocusedComponent?(): object | null }).getFocusedComponent?.() ?? { getText: true })
					)
						? []
						: [
								theme.fg("dim", head),
								...shown.map(({ status }, row) => theme.fg(COLORS[status], lines[row] ?? "")),
							].map((line) => truncateToWidth(` ${line}`, width, "…")),
			}));
	};
	session.pi.on("session_shutdown", () => watcher?.close());
	return (ctx) => {
		if (!session.idles(ctx)) return;
		const board = boardOf(ctx);
		watcher?.close();
		// The file is replaced at each change, so it is the folder that has to be watched.
		watcher =
			existsSync(board.path) && session.hasFeature("task")
				? attempt([], board.path, () =>
						watch(
							dirname(board.path),
							{ persistent: false },
							(_event, name) => name === basename(board.path) && draw(ctx, board),
						).on("error", () => {}),
					)
				: undefined;
		draw(ctx, board);
	};
}
