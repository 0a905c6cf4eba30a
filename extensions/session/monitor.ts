import { type ExtensionContext, keyHint, rawKeyHint } from "@earendil-works/pi-coding-agent";
import {
	type Component,
	type KeyId,
	matchesKey,
	replaceControlCharacters,
	wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
import { attempt, errorMessage } from "../config/diagnostic.ts";
import { framed } from "./frame.ts";
import { inertCode, notify } from "./output.ts";

export interface MonitorAction {
	key: KeyId;
	label: string;
	/** It opens a dialog of its own, so the monitor steps aside until it is done. */
	asks?: boolean;
	run(): unknown;
}

export interface MonitorRow {
	id: string;
	text: string;
	isLive: boolean;
	/** Inert lines, of which the last are shown. */
	view(width: number, height: number): string[];
	actions: MonitorAction[];
	/** Set while every key goes to the row. */
	capture?: { hints: string[]; input(data: string): void };
}

const LIST_ROWS = 5;
/** The rows of the screen that the borders, the hints and Pi's footer take. */
const OTHER_ROWS = 10;
const REDRAW_MS = 100;
const VIEWED_CHARACTERS = 32 * 1024;

/** The end of a text, as a view. */
export function textView(text: string, width: number): string[] {
	return wrapTextWithAnsi(inertCode(text.slice(-VIEWED_CHARACTERS)), width);
}

/** A live list above a view of one row, with keys that act on it. */
export async function monitor(
	ctx: ExtensionContext,
	list: () => MonitorRow[],
	{ listRows = LIST_ROWS, startsAtTop = false } = {},
): Promise<void> {
	let rows = list();
	let current = startsAtTop
		? (rows.find(({ isLive }) => isLive) ?? rows[0])
		: (rows.findLast(({ isLive }) => isLive) ?? rows.at(-1));
	const perform = async ({ run }: MonitorAction): Promise<unknown> =>
		(async () => run())().catch((error) => notify(ctx, errorMessage(error), "error"));
	const open = (): Promise<MonitorAction | undefined> =>
		ctx.ui.custom((tui, theme, keys, done): Component & { dispose(): void } => {
			let scroll = 0;
			const shown = (): number =>
				Math.min(rows.length, listRows, Math.max(LIST_ROWS, (tui.terminal.rows - OTHER_ROWS) >> 1));
			const height = (): number => Math.max(4, tui.terminal.rows - OTHER_ROWS - Math.max(LIST_ROWS, shown()));
			const refresh = (): void => {
				rows = attempt([], "", list) ?? rows;
				current = rows.find(({ id }) => id === current?.id) ?? rows.at(-1);
				tui.requestRender();
			};
			const move = (by: number): void => {
				current = rows[rows.indexOf(current as MonitorRow) + by] ?? current;
				scroll = 0;
			};
			const redraw = setInterval(refresh, REDRAW_MS);
			return {
				invalidate() {},
				dispose: () => clearInterval(redraw),
				render(width) {
					const first = Math.max(
						0,
						Math.min(rows.indexOf(current as MonitorRow) - (shown() >> 1), rows.length - shown()),
					);
					const listed = rows.slice(first, first + shown()).map((row) => {
						const color = row === current ? "accent" : row.isLive ? "text" : "muted";
						return theme.fg(color, `${row === current ? "→" : " "} ${replaceControlCharacters(row.text)}`);
					});
					const lines = current?.view(Math.max(20, width - 2), height()) ?? [];
					scroll = Math.max(0, Math.min(scroll, lines.length - height()));
					const body = lines.slice(0, lines.length - scroll).slice(-height());
					const hints = current?.capture?.hints ?? [
						...(current?.actions ?? []).map(({ key, label }) => rawKeyHint(key, label)),
						rawKeyHint("←→", "scroll"),
						keyHint("tui.select.cancel", "close"),
					];
					const view = Array.from({ length: height() }, (_, row) => body[row] ?? "");
					return framed(theme, width, [...listed, "", ...view, hints.join("  ")]);
				},
				handleInput(data) {
					const action = current?.actions.find(({ key }) => matchesKey(data, key));
					if (current?.capture) current.capture.input(data);
					else if (keys.matches(data, "tui.select.cancel")) done(undefined);
					else if (keys.matches(data, "tui.select.up")) move(-1);
					else if (keys.matches(data, "tui.select.down")) move(1);
					else if (matchesKey(data, "left")) scroll += height();
					else if (matchesKey(data, "right")) scroll -= height();
					else if (action?.asks) done(action);
					else if (action) void perform(action);
					refresh();
				},
			};
		});
	for (let action = await open(); action; action = await open()) await perform(action);
}
