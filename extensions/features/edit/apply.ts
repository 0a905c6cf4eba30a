import { isUtf8 } from "node:buffer";
import { once } from "../../catalog/once.ts";
import { applySplices, endingNear, lineSplice, type Splice, type Spliced } from "../../session/files/splice.ts";
import { countNewlines, fromBytes, type Span, type Text, toBytes } from "../../session/files/text.ts";
import type { Edit, LineEdit, TextEdit } from "./arguments.ts";

/** Applies edits whose line numbers are those of `text`. `rank` orders insertions that have come to share a gap. */
export function applyEdits(text: Text, edits: (Edit & { rank?: number })[]): Spliced {
	const findText = textFinder(text);
	const isUtf8Text = once(() => isUtf8(Buffer.from(text.bytes, "latin1")));
	const splices = edits.map((edit, index) => {
		const encode = encoder(text, "oldText" in edit ? { start: 0, end: 0 } : edit, index, isUtf8Text);
		const splice =
			"oldText" in edit
				? textSplice(text, edit, findText(edit.oldText, index), encode)
				: lineSplice(text, edit, newLines(text, edit, encode));
		return { ...splice, index, rank: edit.rank ?? 0 };
	});
	splices.sort((a, b) => a.start - b.start || a.end - b.end || a.rank - b.rank);
	for (const [position, { start, index }] of splices.entries()) {
		const previous = splices[position - 1];
		if (previous && start < previous.end)
			throw new Error(`edits[${previous.index}] and edits[${index}] overlap. Merge them into one.`);
	}
	return applySplices(text, splices);
}

type Encode = (line: string) => string;

/** A final newline in `content` ends its last line and does not start another. */
function contentLines(content: string): string[] {
	return content === "" ? [] : content.replace(/\r?\n$|\r$/, "").split(/\r?\n/);
}

/** Each new line ends as the line that it replaces, and an inserted one as the line before it. */
function newLines(text: Text, { start, end, content }: LineEdit, encode: Encode): string {
	const lines = contentLines(start === 0 && text.bom ? content.replace(/^\uFEFF/, "") : content);
	const last = Math.max(0, end - 1);
	const ending = (at: number): string => endingNear(text, at === lines.length - 1 ? last : Math.min(start + at, last));
	return lines.map((line, at) => encode(line) + ending(at)).join("");
}

/** The model sees bytes that are not UTF-8 as U+FFFD. Written back as that, they would be lost. */
function encoder(text: Text, { start, end }: Span, index: number, isUtf8Text: () => boolean): Encode {
	const originals = once(() =>
		Map.groupBy(
			Array.from({ length: end - start }, (_, at) => text.content(start + at)),
			fromBytes,
		),
	);
	return (line) => {
		if (!line.includes("\uFFFD") || isUtf8Text()) return toBytes(line);
		const [original, ...others] = new Set(originals().get(line));
		if (original !== undefined && others.length === 0) return original;
		throw new Error(
			`edits[${index}] has \uFFFD, which stands for bytes that are not UTF-8. Use oldText to edit around it.`,
		);
	};
}

/** Lines that only frame the change in both texts are left as they are, with their endings and trailing spaces. */
function textSplice(text: Text, { oldText, newText }: TextEdit, match: Span, encode: Encode): Splice {
	const split = (lines: string): string[] => lines.replace(/^\uFEFF/, match.start === 0 ? "" : "$&").split(/\r?\n/);
	const [old, now] = [split(oldText), split(newText)];
	const most = Math.min(old.length, now.length) - 1;
	let head = 0;
	while (head < most && old[head] === now[head]) head++;
	let tail = 0;
	while (head + tail < most && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
	const first = text.lineAt(match.start) + head;
	const last = first + old.length - head - tail - 1;
	return {
		start: head > 0 ? text.offset(first) : match.start,
		end: tail > 0 ? text.offset(last) + text.content(last).length : match.end,
		bytes: now
			.slice(head, now.length - tail)
			.map(encode)
			.join(endingNear(text, first)),
	};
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
