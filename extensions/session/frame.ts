import { DynamicBorder, type Theme } from "@earendil-works/pi-coding-agent";
import { truncateToWidth } from "@earendil-works/pi-tui";

/** A dialog's lines between two borders, each cut to the width. */
export function framed(theme: Theme, width: number, lines: string[], indent = " "): string[] {
	const edge = new DynamicBorder((text) => theme.fg("border", text)).render(width);
	return [...edge, ...lines.map((line) => truncateToWidth(indent + line, width, "…")), ...edge];
}
