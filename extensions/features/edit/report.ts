import { DEFAULT_MAX_BYTES } from "@earendil-works/pi-coding-agent";
import { numbered } from "../../session/files/hashline.ts";
import { growth, type Hunk, mergeSpans, newSpans } from "../../session/files/hunks.ts";
import type { Span, Text } from "../../session/files/text.ts";

const CONTEXT = 3;
const MAX_EXCERPT_LINES = 400;
const MAX_DOUBLED_LINES = 8;

function range({ start, end }: Span): string {
	return end - start === 1 ? `line ${end}` : `lines ${start + 1}-${end}`;
}

/** Where each change is under the new tag, and how far the lines after it have moved in all. */
export function reportHunks(before: Text, after: Text, hunks: Hunk[]): string[] {
	let shift = 0;
	return newSpans(hunks).flatMap((span, index) => {
		const hunk = hunks[index] as Hunk;
		shift += growth(hunk);
		const done = hunk.added > 0 ? `Wrote ${span.start + 1}-${span.end}` : `Deleted old ${range(hunk)}`;
		const moved = shift !== 0 && span.end < after.count ? `; later lines ${shift > 0 ? "+" : ""}${shift}` : "";
		return [`${done}${moved}.`, ...doubled(before, hunk, after, span)];
	});
}

/** Models often copy a neighbouring line into their text. It may be meant, so it is written and pointed out. */
function doubled(before: Text, old: Span, after: Text, now: Span): string[] {
	const repeatsAt = (text: Text, edge: number, size: number): boolean =>
		edge - size >= 0 &&
		edge + size <= text.count &&
		text.slice(edge, edge + size).trim() !== "" &&
		Array.from({ length: size }).every((_, at) => text.content(edge - size + at) === text.content(edge + at));
	const sizes = Array.from({ length: Math.min(MAX_DOUBLED_LINES, now.end - now.start) }, (_, at) => at + 1);
	return (["start", "end"] as const).flatMap((side) => {
		const edge = now[side];
		const size = sizes.find((count) => repeatsAt(after, edge, count) && !repeatsAt(before, old[side], count));
		if (!size) return [];
		const [first, second] = [range({ start: edge - size, end: edge }), range({ start: edge, end: edge + size })];
		return [`Check: ${second} ${size === 1 ? "repeats" : "repeat"} ${first}.`];
	});
}

/** The lines around `spans`, as many as fit, and which those are. */
export function excerpt(text: Text, spans: Span[]): { rows: string[]; shown: Span[] } {
	const windows = spans.map(({ start, end }) => ({
		start: Math.max(0, Math.min(start, text.count) - CONTEXT),
		end: Math.min(text.count, end + CONTEXT),
	}));
	const rows: string[] = [];
	const shown: Span[] = [];
	let bytes = 0;
	for (const { start, end } of mergeSpans(windows)) {
		for (let line = start; line < end; line++) {
			bytes += text.offset(line + 1) - text.offset(line);
			if (bytes > DEFAULT_MAX_BYTES || rows.length === MAX_EXCERPT_LINES) {
				return { rows: [...rows, `[Read from offset=${line + 1} for the rest.]`], shown };
			}
			rows.push(numbered(line, text.display(line)));
			shown.push({ start: line, end: line + 1 });
		}
	}
	return { rows, shown };
}
