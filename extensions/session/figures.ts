import { replaceControlCharacters } from "@earendil-works/pi-tui";

export function formatDuration(ms: number): string {
	const seconds = Math.round(ms / 1000);
	return seconds < 120 ? `${seconds}s` : `${Math.round(seconds / 60)}m`;
}

export function formatCost(dollars: number): string {
	return `$${dollars.toFixed(3)}`;
}

/** A text as one inert line of a list. */
export function oneLine(text: string, length = 80): string {
	const line = replaceControlCharacters(text.trim().slice(0, length + 1));
	return line.length > length ? `${line.slice(0, length - 1).toWellFormed()}…` : line;
}
