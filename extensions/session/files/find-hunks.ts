import { diffArrays } from "diff";
import { type Hunk, outerHunk } from "./hunks.ts";
import type { Text } from "./text.ts";

/** Diffing takes time in the square of this. */
const MAX_CHANGED_LINES = 2000;

/** The changed lines, for a writer that does not know them. A very large change counts as one block. */
export function findHunks(before: Text, after: Text): Hunk[] {
	const outer = outerHunk(before, after);
	const { start, end, added } = outer;
	const lines = (text: Text, count: number): string[] =>
		Array.from({ length: count }, (_, index) => text.slice(start + index, start + index + 1));
	const parts = diffArrays(lines(before, end - start), lines(after, added), { maxEditLength: MAX_CHANGED_LINES });
	const hunks: Hunk[] = [];
	let line = start;
	for (const { added: isAdded, removed, count } of parts ?? []) {
		if ((isAdded || removed) && hunks.at(-1)?.end !== line) hunks.push({ start: line, end: line, added: 0 });
		const hunk = hunks.at(-1);
		if (!isAdded) line += count;
		if (hunk && isAdded) hunk.added += count;
		if (hunk && removed) hunk.end = line;
	}
	return parts ? hunks : [outer];
}
