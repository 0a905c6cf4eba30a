import type { Theme } from "@earendil-works/pi-coding-agent";
import { type Component, replaceControlCharacters, truncateToWidth } from "@earendil-works/pi-tui";

const MAX_ROWS = 8;

/** A tool call as its name and words, with a row for each of its items. Arguments may be half streamed, or of any shape. */
export function callView<Item>(
	theme: Theme,
	name: string,
	words: unknown[],
	items: Item[] | undefined,
	row: (item: Item) => unknown[],
): Component {
	const line = (parts: unknown[]): string =>
		replaceControlCharacters(
			parts
				.filter((part) => typeof part === "string" && part)
				.join("  ")
				.slice(0, 400),
		);
	const rows = (Array.isArray(items) ? items : []).filter(Boolean).map((item) => `  ${line(row(item))}`);
	if (rows.length > MAX_ROWS) rows.splice(MAX_ROWS - 1, Infinity, `  and ${rows.length - MAX_ROWS + 1} more`);
	const lines = [
		`${theme.fg("toolTitle", theme.bold(name))} ${theme.fg("accent", line(words))}`,
		...rows.map((text) => theme.fg("muted", text)),
	];
	return { invalidate() {}, render: (width) => lines.map((text) => truncateToWidth(text, width, "…")) };
}
