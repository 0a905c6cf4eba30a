import { type ExtensionContext, keyHint, rawKeyHint } from "@earendil-works/pi-coding-agent";
import {
	type Component,
	type Focusable,
	fuzzyFilter,
	getSelectPageIndex,
	Input,
	matchesKey,
	replaceControlCharacters,
	truncateToWidth,
	visibleWidth,
	wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
import { framed } from "./frame.ts";

export interface PickerItem {
	name: string;
	description: string;
	/** A short note for the item's row and more lines for under the list. Asked for only when the item is shown. */
	facts?(): { summary: string; details: string[] };
}

export interface Picker {
	title: string;
	items: PickerItem[];
	selected: string[];
	/** What Enter does, if not switch. */
	verb?: string;
	nameWidth?: number;
	/** Makes the picker a multiple choice, and sums up the ticked items. */
	total?(selected: string[]): string;
}

const VISIBLE_ROWS = 8;
const DETAIL_ROWS = 4;

/** A searchable list in the terminal. Resolves to the chosen names, or to nothing if it is dismissed. */
export function pick(ctx: ExtensionContext, picker: Picker): Promise<string[] | undefined> {
	const { title, items, total } = picker;
	return ctx.ui.custom<string[] | undefined>(
		(tui, theme, keys, done): Component & Focusable => {
			const search = new Input({ placeholder: "type to search", placeholderStyle: (text) => theme.fg("dim", text) });
			const ticked = new Set(picker.selected.filter((name) => items.some((item) => item.name === name)));
			const nameWidth = Math.min(picker.nameWidth ?? 28, Math.max(...items.map(({ name }) => visibleWidth(name))));
			let shown = items;
			let cursor = Math.max(0, total ? 0 : items.findIndex(({ name }) => ticked.has(name)));
			let summary = total?.([...ticked]);

			const row = (item: PickerItem, width: number): string => {
				const here = item === shown[cursor];
				const mark = total ? (ticked.has(item.name) ? "[x]" : "[ ]") : ticked.has(item.name) ? "●" : " ";
				const name = truncateToWidth(replaceControlCharacters(item.name), nameWidth, "…", true);
				const note = replaceControlCharacters(item.facts?.().summary ?? item.description);
				const label = theme.fg(here ? "accent" : "text", `${here ? "→" : " "} ${mark} ${name}`);
				return truncateToWidth(`${label}  ${theme.fg("muted", note)}`, width, "…");
			};
			const details = (width: number): string[] => {
				const item = shown[cursor];
				const lines = [item?.description ?? "", ...(item?.facts?.().details ?? [])].map(replaceControlCharacters);
				const [description = "", ...facts] = lines;
				const body = [...wrapTextWithAnsi(description, width - 2).slice(0, DETAIL_ROWS - facts.length), ...facts];
				// A constant height keeps the list still while the cursor moves.
				return Array.from({ length: DETAIL_ROWS }, (_, index) => theme.fg("muted", ` ${body[index] ?? ""}`));
			};
			const hints = [
				...(total ? [rawKeyHint("space", "toggle")] : []),
				keyHint("tui.select.confirm", picker.verb ?? (total ? "apply" : "switch")),
				keyHint("tui.select.cancel", "cancel"),
			];

			return {
				get focused() {
					return search.focused;
				},
				set focused(value) {
					search.focused = value;
				},
				invalidate: () => search.invalidate(),
				render(width) {
					const first = Math.max(0, Math.min(cursor - VISIBLE_ROWS / 2, shown.length - VISIBLE_ROWS));
					const rows = shown.slice(first, first + VISIBLE_ROWS).map((item) => row(item, width));
					const place = shown.length > VISIBLE_ROWS ? theme.fg("dim", ` ${cursor + 1}/${shown.length}`) : "";
					const lines = [
						` ${theme.bold(theme.fg("accent", title))}${place}`,
						...search.render(width),
						...(rows.length > 0 ? rows : [theme.fg("muted", "  Nothing matches.")]),
						"",
						...(total ? details(width) : []),
						...(summary ? [` ${theme.bold(summary)}`] : []),
						` ${hints.join("  ")}`,
					];
					return framed(theme, width, lines, "");
				},
				handleInput(data) {
					const item = shown[cursor];
					const page = getSelectPageIndex(keys, data, cursor, shown.length, VISIBLE_ROWS);
					if (keys.matches(data, "tui.select.cancel")) done(undefined);
					else if (keys.matches(data, "tui.select.confirm")) done(total ? [...ticked] : item && [item.name]);
					else if (keys.matches(data, "tui.select.up")) cursor = (cursor + shown.length - 1) % shown.length || 0;
					else if (keys.matches(data, "tui.select.down")) cursor = (cursor + 1) % shown.length || 0;
					else if (page !== undefined) cursor = page;
					else if (total && matchesKey(data, "space")) {
						if (item && !ticked.delete(item.name)) ticked.add(item.name);
						summary = total([...ticked]);
					} else {
						search.handleInput(data);
						const query = search.getValue();
						const byName = fuzzyFilter(items, query, ({ name }) => name);
						const byText = items.filter(({ description }) =>
							description.toLowerCase().includes(query.toLowerCase()),
						);
						shown = [...new Set([...byName, ...byText])];
						cursor = 0;
					}
					tui.requestRender();
				},
			};
		},
		{ blocked: { kind: "question", message: title } },
	);
}
