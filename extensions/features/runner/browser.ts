import { type ExtensionContext, keyHint, rawKeyHint } from "@earendil-works/pi-coding-agent";
import { type Component, decodePrintableKey, matchesKey, parseKey, sliceByColumn } from "@earendil-works/pi-tui";
import { TERMINAL_SIZE, type Terminal } from "../../../native/terminal.ts";
import { attempt } from "../../config/diagnostic.ts";
import { framed } from "../../session/frame.ts";
import { inertCode } from "../../session/output.ts";
import { screenText } from "./interact.ts";
import { encodeKey } from "./keys.ts";
import { plain } from "./plain.ts";
import { toRecord } from "./records.ts";
import type { Run } from "./run.ts";
import { listRow } from "./status.ts";
import type { Supervisor } from "./supervisor.ts";

const LIST_ROWS = 5;
/** The rows of the screen that the list, the borders and Pi's footer take. */
const OTHER_ROWS = LIST_ROWS + 10;
const REDRAW_MS = 100;
const VIEWED_BYTES = 32 * 1024;
const DETACH_KEY = "ctrl+]";

/** A run's screen, or the end of its output. */
export function viewLines(run: Run): string[] {
	const recent = (): string => plain(run.log.recent(Math.max(0, run.log.size - VIEWED_BYTES)).toString()).trimEnd();
	return inertCode(run.terminal ? screenText(run) : recent()).split("\n");
}

/** Lists the runs above a live view of one, which can be stopped or, if it is interactive, typed into. */
export function browseRuns(ctx: ExtensionContext, supervisor: Supervisor): Promise<void> {
	return ctx.ui.custom<void>((tui, theme, keys, done): Component & { dispose(): void } => {
		const redraw = setInterval(() => tui.requestRender(), REDRAW_MS);
		const height = (): number => Math.max(4, tui.terminal.rows - OTHER_ROWS);
		let current = (supervisor.list().findLast(({ isAlive }) => isAlive) ?? supervisor.list().at(-1)) as Run;
		let attached: Terminal | undefined;
		let scroll = 0;
		const listed = (): Run[] => [...new Set([...supervisor.list(), current])];
		const detach = (): void => {
			attached?.resize(TERMINAL_SIZE.cols, TERMINAL_SIZE.rows);
			attached = undefined;
		};
		const move = (by: number): void => {
			current = listed()[listed().indexOf(current) + by] ?? current;
			scroll = 0;
		};
		const view = (width: number): string[] => {
			if (current.exit) detach();
			if (!attached) {
				const lines = viewLines(current);
				scroll = Math.max(0, Math.min(scroll, lines.length - height()));
				return lines.slice(0, lines.length - scroll).slice(-height());
			}
			attached.resize(Math.max(20, width - 2), height());
			const { lines, cursor } = attached.screen();
			const line = (lines[cursor.row] ?? "") + " ".repeat(width);
			const part = (start: number, length: number): string => sliceByColumn(line, start, length);
			const { column } = cursor;
			return lines.with(
				cursor.row,
				`${part(0, column)}${theme.inverse(part(column, 1))}${part(column + 1, width).trimEnd()}`,
			);
		};
		const hints = (): string[] =>
			attached
				? [theme.fg("warning", "Attached: your keys go to the run."), rawKeyHint(DETACH_KEY, "detach")]
				: [
						...(current.isAlive ? [rawKeyHint("s", "stop")] : []),
						...(current.terminal && !current.exit ? [rawKeyHint("a", "attach")] : []),
						rawKeyHint("←→", "scroll"),
						keyHint("tui.select.cancel", "close"),
					];
		return {
			invalidate() {},
			dispose() {
				clearInterval(redraw);
				detach();
			},
			render(width) {
				const runs = listed();
				const first = Math.max(0, Math.min(runs.indexOf(current) - 2, runs.length - LIST_ROWS));
				const rows = runs.slice(first, first + LIST_ROWS).map((run) => {
					const color = run === current ? "accent" : run.isAlive ? "text" : "dim";
					return theme.fg(color, `${run === current ? "→" : " "} ${listRow(toRecord(run))}`);
				});
				const body = view(width);
				const lines = [
					...rows,
					"",
					...Array.from({ length: height() }, (_, row) => body[row] ?? ""),
					hints().join("  "),
				];
				return framed(theme, width, lines);
			},
			handleInput(data) {
				if (attached && matchesKey(data, DETACH_KEY)) detach();
				else if (attached) attached.write(asXterm(data, attached));
				else if (keys.matches(data, "tui.select.cancel")) done();
				else if (keys.matches(data, "tui.select.up")) move(-1);
				else if (keys.matches(data, "tui.select.down")) move(1);
				else if (matchesKey(data, "left")) scroll += height();
				else if (matchesKey(data, "right")) scroll -= height();
				else if (matchesKey(data, "s")) void current.stop("stopped by the user");
				else if (matchesKey(data, "a") && !current.exit) attached = current.terminal;
				tui.requestRender();
			},
		};
	});
}

/** Pi may have put the user's terminal into a keyboard protocol that the run has not asked for. */
function asXterm(data: string, terminal: Terminal): string {
	if (!data.startsWith("\x1b")) return data;
	if (data.startsWith("\x1b[200~")) return data.slice(6).replace("\x1b[201~", "");
	const key = parseKey(data);
	return (
		decodePrintableKey(data) ?? (key && attempt([], key, () => encodeKey(key, terminal.applicationKeys()))) ?? data
	);
}
