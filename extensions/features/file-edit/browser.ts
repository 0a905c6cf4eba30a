import { type ExtensionContext, keyHint, rawKeyHint, renderDiff } from "@earendil-works/pi-coding-agent";
import { type Component, matchesKey } from "@earendil-works/pi-tui";
import { oncePer } from "../../catalog/once.ts";
import { framed } from "../../session/frame.ts";
import { type Change, changeLabel, diffOf, turnLabel } from "./history.ts";
import type { VersionStore } from "./store.ts";

const LIST_ROWS = 6;
/** The rows of the screen that the list, the borders and Pi's footer take. */
const OTHER_ROWS = LIST_ROWS + 11;

/** Shows the changes by turn, with the diff of the one under the cursor. Resolves to those to undo. */
export function browse(ctx: ExtensionContext, store: VersionStore, history: Change[]): Promise<Change[] | undefined> {
	const diffLines = oncePer(
		({ id }: Change) => id,
		(change) => renderDiff(diffOf(store, change)).split("\n"),
	);
	const rows = history.flatMap((change, index) => [
		...(change.turn === history[index - 1]?.turn ? [] : [turnLabel(change)]),
		change,
	]);
	return ctx.ui.custom<Change[] | undefined>((tui, theme, keys, done): Component => {
		const height = (): number => Math.max(4, Math.min(24, tui.terminal.rows - OTHER_ROWS));
		let current = history.at(-1) as Change;
		let scroll = 0;
		const move = (by: number): void => {
			current = history[current.number - 1 + by] ?? current;
			scroll = 0;
		};
		const page = (by: number): void => {
			scroll = Math.max(0, Math.min(scroll + by * height(), diffLines(current).length - height()));
		};
		const hints = [
			`undo: ${rawKeyHint("e", "edit")}`,
			rawKeyHint("f", "file"),
			rawKeyHint("t", "turn"),
			rawKeyHint("←→", "scroll diff"),
			keyHint("tui.select.cancel", "close"),
		];
		return {
			invalidate() {},
			render(width) {
				const first = Math.max(0, Math.min(rows.indexOf(current) - LIST_ROWS / 2, rows.length - LIST_ROWS));
				const list = rows.slice(first, first + LIST_ROWS).map((row) => {
					if (typeof row === "string") return theme.bold(row);
					const color = row === current ? "accent" : row.undone ? "dim" : "text";
					return theme.fg(color, `${row === current ? "→" : " "} ${changeLabel(row)}`);
				});
				const diff = diffLines(current);
				const more = diff.length - scroll - height();
				const lines = [
					...list,
					"",
					...Array.from({ length: height() }, (_, index) => diff[scroll + index] ?? ""),
					more > 0 ? theme.fg("dim", `${more} more lines`) : "",
					hints.join("  "),
				];
				return framed(theme, width, lines);
			},
			handleInput(data) {
				if (keys.matches(data, "tui.select.cancel")) done(undefined);
				else if (keys.matches(data, "tui.select.up")) move(-1);
				else if (keys.matches(data, "tui.select.down")) move(1);
				else if (matchesKey(data, "left")) page(-1);
				else if (matchesKey(data, "right")) page(1);
				else if (matchesKey(data, "e")) done([current]);
				else if (matchesKey(data, "f")) done(history.filter(({ path }) => path === current.path));
				else if (matchesKey(data, "t")) done(history.filter(({ turn }) => turn === current.turn));
				tui.requestRender();
			},
		};
	});
}
