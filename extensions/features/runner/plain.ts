import { stripVTControlCharacters } from "node:util";

/** Output as it would stand on a terminal: no colour, and of a line that was redrawn, only its last form. */
export function plain(output: string): string {
	const lines = stripVTControlCharacters(output).split("\n");
	return lines.map((line) => (line.includes("\r") ? (line.split("\r").findLast(Boolean) ?? "") : line)).join("\n");
}
