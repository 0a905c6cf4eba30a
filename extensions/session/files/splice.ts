import type { Hunk } from "./hunks.ts";
import { countNewlines, type Span, Text } from "./text.ts";

/** New bytes for those between two offsets. */
export interface Splice extends Span {
	bytes: string;
}

export interface Spliced {
	content: Buffer;
	text: Text;
	hunks: Hunk[];
}

export function endingNear(text: Text, line: number): string {
	return text.ending(line) || text.ending(line - 1) || "\n";
}

/** The ending that is lent to a last line without one, so that no edit of whole lines is a special case. */
function loanFor(text: Text): string {
	return text.count > 0 && !text.ending(text.count - 1) ? endingNear(text, text.count - 1) : "";
}

/** Whole lines, the last with an ending even if it has none. */
export function endedLines(text: Text, { start, end }: Span): string {
	return text.slice(start, end) + (start < end && end >= text.count ? loanFor(text) : "");
}

/** Replaces whole lines with `bytes`, in which every line has an ending. */
export function lineSplice(text: Text, { start, end }: Span, bytes: string): Splice {
	const offset = (line: number): number => text.offset(line) + (line >= text.count ? loanFor(text).length : 0);
	return { start: offset(start), end: offset(end), bytes };
}

/** Applies splices that are in order and do not overlap. A file without a final newline stays without. */
export function applySplices(text: Text, splices: Splice[]): Spliced {
	const loan = loanFor(text);
	const bytes = text.bytes + loan;
	const parts: string[] = [];
	/** Runs of whole lines that no splice touches: where each was, and where it is now. */
	const untouched: (Span & { now: number })[] = [];
	let [from, oldLine, newLine, atLineStart] = [0, 0, 0, true];
	for (const splice of [...splices, { start: bytes.length, end: bytes.length, bytes: "" }]) {
		const kept = bytes.slice(from, splice.start);
		const lines = splice.start === bytes.length ? text.count - oldLine : text.lineAt(splice.start) - oldLine;
		const partial = atLineStart && (from === 0 || bytes[from - 1] === "\n") ? 0 : 1;
		if (lines > partial) untouched.push({ start: oldLine + partial, end: oldLine + lines, now: newLine + partial });
		parts.push(kept, splice.bytes);
		oldLine += lines + countNewlines(bytes.slice(splice.start, splice.end));
		newLine += lines + countNewlines(splice.bytes);
		atLineStart = (splice.bytes || kept) === "" ? atLineStart : (splice.bytes || kept).endsWith("\n");
		from = splice.end;
	}
	let result = parts.join("");
	// A splice at the very end took the loan with it. A last line that is blank exists only by its ending.
	const tookLoan = splices.at(-1)?.end === bytes.length;
	if (loan) result = tookLoan ? result.replace(/(?<=[^\n])(?<!\r(?=\n))\r?\n$/, "") : result.slice(0, -loan.length);
	const content = Buffer.from(text.bom + result, "latin1");
	const after = new Text(content);

	const hunks: Hunk[] = [];
	let [start, written] = [0, 0];
	for (const run of [...untouched, { start: text.count, end: text.count, now: after.count }]) {
		if (run.start > start || run.now > written) hunks.push({ start, end: run.start, added: run.now - written });
		[start, written] = [run.end, run.now + run.end - run.start];
	}
	return { content, text: after, hunks };
}
