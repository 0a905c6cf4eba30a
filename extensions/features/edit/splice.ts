import { isUtf8 } from "node:buffer";
import { once } from "../../catalog/once.ts";
import type { Hunk } from "../../session/files/hunks.ts";
import { countNewlines, fromBytes, type Span, type Text, toBytes } from "../../session/files/text.ts";
import type { Edit, LineEdit, TextEdit } from "./arguments.ts";

/** An edit in bytes. `start` and `end` are offsets, and `lines` the lines that they touch. */
interface Splice extends Span {
	bytes: string;
	lines: Span;
	index: number;
}

export interface Spliced {
	content: Buffer;
	hunks: Hunk[];
}

/** Applies edits whose line numbers are those of `text`. Every byte outside them stays. */
export function applyEdits(text: Text, edits: Edit[]): Spliced {
	// With an ending lent to a last line that has none, no edit is a special case.
	const loan = text.count > 0 && !text.ending(text.count - 1) ? endingNear(text, text.count - 1) : "";
	const bytes = text.bytes + loan;
	const offset = (line: number): number => (line >= text.count ? bytes.length : text.offset(line));
	const findText = textFinder(text);
	const splices = edits
		.map((edit, index): Splice => {
			if ("oldText" in edit) return { ...textSplice(text, edit, findText(edit.oldText, index), index), index };
			return {
				start: offset(edit.start),
				end: offset(edit.end),
				bytes: newLines(text, edit, index),
				lines: edit,
				index,
			};
		})
		.sort((a, b) => a.start - b.start || a.end - b.end);

	const parts: string[] = [];
	const hunks: Hunk[] = [];
	let previous: Splice | undefined;
	for (const splice of splices) {
		if (previous && splice.start < previous.end) {
			throw new Error(`edits[${previous.index}] and edits[${splice.index}] overlap. Merge them into one.`);
		}
		parts.push(bytes.slice(previous?.end ?? 0, splice.start), splice.bytes);
		const growth = countNewlines(splice.bytes) - countNewlines(bytes.slice(splice.start, splice.end));
		addHunk(hunks, splice.lines, growth);
		previous = splice;
	}
	const tail = bytes.slice(previous?.end ?? 0);
	let result = parts.join("") + tail;
	// A line edit at the very end took the loan with it. A last line that is blank exists only by its ending.
	if (loan) result = tail ? result.slice(0, -loan.length) : result.replace(/(?<=[^\n])(?<!\r(?=\n))\r?\n$/, "");
	return { content: Buffer.from(text.bom + result, "latin1"), hunks };
}

function addHunk(hunks: Hunk[], { start, end }: Span, growth: number): void {
	const last = hunks.at(-1);
	if (last && start < last.end) {
		last.added += growth + Math.max(0, end - last.end);
		last.end = Math.max(last.end, end);
	} else hunks.push({ start, end, added: end - start + growth });
}

function endingNear(text: Text, line: number): string {
	return text.ending(line) || text.ending(line - 1) || "\n";
}

/** A final newline in `content` ends its last line and does not start another. */
export function contentLines(content: string): string[] {
	return content === "" ? [] : content.replace(/\r?\n$/, "").split(/\r?\n/);
}

/** Each new line ends as the line that it replaces, and an inserted one as the line before it. */
function newLines(text: Text, { start, end, content }: LineEdit, index: number): string {
	const lines = contentLines(start === 0 && text.bom ? content.replace(/^\uFEFF/, "") : content);
	const encode = encoder(text, { start, end }, index);
	const last = Math.max(0, end - 1);
	const ending = (at: number): string => endingNear(text, at === lines.length - 1 ? last : Math.min(start + at, last));
	return lines.map((line, at) => encode(line) + ending(at)).join("");
}

/** The model sees bytes that are not UTF-8 as U+FFFD. Written back as that, they would be lost. */
function encoder(text: Text, { start, end }: Span, index: number): (line: string) => string {
	const isClean = once(() => isUtf8(Buffer.from(text.bytes, "latin1")));
	const originals = once(() =>
		Map.groupBy(
			Array.from({ length: end - start }, (_, at) => text.content(start + at)),
			fromBytes,
		),
	);
	return (line) => {
		if (!line.includes("\uFFFD") || isClean()) return toBytes(line);
		const [original, ...others] = new Set(originals().get(line));
		if (original !== undefined && others.length === 0) return original;
		throw new Error(
			`edits[${index}] has \uFFFD, which stands for bytes that are not UTF-8. Use oldText to edit around it.`,
		);
	};
}

function textSplice(text: Text, { newText }: TextEdit, { start, end }: Span, index: number): Omit<Splice, "index"> {
	const first = text.lineAt(start);
	const lines = newText.split(/\r?\n/).map(encoder(text, { start: 0, end: 0 }, index));
	const bytes = lines.join(endingNear(text, first));
	// The line after the match is touched if the match ends inside it, or if the new text runs into it.
	const last = text.lineAt(end - 1);
	const endsLine = text.bytes[end - 1] === "\n";
	const staysWhole = bytes ? bytes.endsWith("\n") : start === text.offset(first);
	const touched = endsLine && !staysWhole ? last + 2 : last + 1;
	return { start, end, bytes, lines: { start: first, end: touched } };
}

/** Finds the one place of some text, whatever the file's line endings, and failing that, its trailing spaces. */
function textFinder(text: Text): (wanted: string, index: number) => Span {
	const forms = [/\r\n/g, /(?<![ \t])[ \t]*\r?\n/g].map((lineEnd) => {
		return { lineEnd, haystack: once(() => text.bytes.replace(lineEnd, "\n")) };
	});
	return (wanted, index) => {
		for (const form of forms) {
			const haystack = form.haystack();
			const needle = toBytes(wanted.replace(/^\uFEFF/, "")).replace(form.lineEnd, "\n");
			const at = needle ? haystack.indexOf(needle) : -1;
			if (at < 0) continue;
			const again = haystack.indexOf(needle, at + 1);
			const lineOf = (place: number): number => countNewlines(haystack, 0, place);
			if (again >= 0) {
				const where = `lines ${lineOf(at) + 1} and ${lineOf(again) + 1}`;
				throw new Error(`edits[${index}].oldText occurs more than once (${where}). Add text around it.`);
			}
			const original = (place: number): number =>
				haystack.length === text.bytes.length
					? place
					: text.offset(lineOf(place)) + place - (place && haystack.lastIndexOf("\n", place - 1) + 1);
			return { start: original(at), end: original(at + needle.length) };
		}
		throw new Error(`edits[${index}].oldText is not in the file. It must match exactly, without line numbers.`);
	};
}
