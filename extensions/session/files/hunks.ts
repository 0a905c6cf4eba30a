import type { Span, Text } from "./text.ts";

/** The lines of the span gave way to `added` others. A list of hunks is in order and does not overlap. */
export interface Hunk extends Span {
	added: number;
}

export function growth({ start, end, added }: Hunk): number {
	return added - (end - start);
}

/** Where each hunk's new lines are once all have been applied. */
export function newSpans(hunks: readonly Hunk[]): Span[] {
	let shift = 0;
	return hunks.map((hunk) => {
		const start = hunk.start + shift;
		shift += growth(hunk);
		return { start, end: start + hunk.added };
	});
}

/** Where some lines are now. Unless they are `intact`, that is only a guess. */
export interface Whereabouts {
	span: Span;
	intact: boolean;
}

/** Follows a span through one list of hunks after another. Two insertions into one gap collide. */
export function followSpan(from: Span, steps: readonly Hunk[][]): Whereabouts {
	let span = from;
	let intact = true;
	for (const hunks of steps) {
		let { start, end } = span;
		for (const hunk of hunks) {
			const sameGap = span.start === span.end && hunk.start === span.start && hunk.end === span.end;
			const collides = sameGap || (hunk.start < span.end && hunk.end > span.start);
			intact &&= !collides;
			if (collides || hunk.end <= span.start) end += growth(hunk);
			if (!collides && hunk.end <= span.start) start += growth(hunk);
		}
		span = { start, end: Math.max(start, end) };
	}
	return { span, intact };
}

/** What is left of `spans` after `hunks`, at its new place. */
export function survivingSpans(spans: readonly Span[], hunks: readonly Hunk[]): Span[] {
	const survivors: Span[] = [];
	let from = 0;
	let shift = 0;
	for (const hunk of [...hunks, { start: Infinity, end: Infinity, added: 0 }]) {
		for (const span of spans) {
			const [start, end] = [Math.max(span.start, from), Math.min(span.end, hunk.start)];
			if (start < end) survivors.push({ start: start + shift, end: end + shift });
		}
		from = hunk.end;
		shift += growth(hunk);
	}
	return survivors;
}

/** In order, with spans that touch or overlap joined. */
export function mergeSpans(spans: readonly Span[]): Span[] {
	const merged: Span[] = [];
	for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
		const last = merged.at(-1);
		if (last && start <= last.end) last.end = Math.max(last.end, end);
		else if (start < end) merged.push({ start, end });
	}
	return merged;
}

/** Whether merged `spans` hold all of `span`. */
export function covers(spans: readonly Span[], span: Span): boolean {
	return spans.some(({ start, end }) => start <= span.start && span.end <= end);
}

/** The one hunk between the lines that two texts start and end with in common. */
export function outerHunk(before: Text, after: Text): Hunk {
	const most = Math.min(before.count, after.count);
	const same = (a: number, b: number): boolean => before.slice(a, a + 1) === after.slice(b, b + 1);
	let head = 0;
	while (head < most && same(head, head)) head++;
	let tail = 0;
	while (head + tail < most && same(before.count - tail - 1, after.count - tail - 1)) tail++;
	return { start: head, end: before.count - tail, added: after.count - tail - head };
}
