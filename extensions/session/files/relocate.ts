import { once } from "../../catalog/once.ts";
import type { Whereabouts } from "./hunks.ts";
import { countNewlines, type Span, type Text } from "./text.ts";

/** How many lines beside a span may be used to pin it. */
const MAX_CONTEXT = 64;
const WITNESS_LINES = 2;

/**
 * Finds lines of `before` in `after`, which someone else changed. A diff would always give an answer, even between
 * two equal blocks. This calls a span `intact` only on evidence that allows no other place, and otherwise gives a
 * guess that is good for showing.
 *
 * The evidence is an anchor on each side: the nearest run of lines that each text has exactly once, or the text's
 * edge. The span is certain if it is all that lies between its anchors. If its own lines occur once in each text,
 * and none has been copied, it is enough that they touch one anchor or lie between the two, and that
 * with the lines next to them on that side, at least two lines with words in them have stayed.
 */
export function relocator(before: Text, after: Text): (span: Span) => Whereabouts {
	const [old, now] = [searchable(before.bytes), searchable(after.bytes)];
	const tallies = once(() => [tally(old), tally(now)] as const);
	const lines = (start: number, end: number): string => searchable(before.slice(start, end));
	const onlyPlace = (needle: string): number | undefined => {
		const at = now.indexOf(needle);
		const repeats = (text: string, first: number): boolean => text.includes(needle, first + 1);
		return at < 0 || repeats(now, at) || repeats(old, old.indexOf(needle)) ? undefined : countNewlines(now, 0, at);
	};
	const lineAfterAnchor = (end: number): number | undefined => {
		for (let size = 1; size <= MAX_CONTEXT; size *= 2) {
			const start = Math.max(0, end - size);
			const place = start < end ? onlyPlace(lines(start, end)) : undefined;
			if (place !== undefined) return place + end - start;
			if (start === 0) return now.startsWith(lines(0, end)) ? end : undefined;
		}
		return undefined;
	};
	const firstLineOfAnchor = (start: number): number | undefined => {
		for (let size = 1; size <= MAX_CONTEXT; size *= 2) {
			const end = Math.min(before.count, start + size);
			const place = start < end ? onlyPlace(lines(start, end)) : undefined;
			if (place !== undefined) return place;
			if (end === before.count) return now.endsWith(lines(start, end)) ? after.count - (end - start) : undefined;
		}
		return undefined;
	};
	/** Whether the file has gained another of each of these lines, or of one that was the only one of its kind. */
	const wasCopied = (text: string): boolean => {
		const own = [...new Set(text.slice(1, -1).split("\n"))];
		const [then, since] = tallies();
		const gained = own.filter((line) => (since.get(line) ?? 0) > (then.get(line) ?? 0));
		return gained.length === own.length || gained.some((line) => then.get(line) === 1);
	};

	return ({ start, end }) => {
		const size = end - start;
		const wanted = lines(start, end);
		const [top, bottom] = [lineAfterAnchor(start), firstLineOfAnchor(end)];
		const at = (line: number, intact: boolean): Whereabouts => ({
			span: { start: line, end: line + size },
			intact,
		});
		if (top !== undefined && bottom === top + size && searchable(after.slice(top, bottom)) === wanted) {
			return at(top, true);
		}
		const place = size > 0 ? onlyPlace(wanted) : undefined;
		if (place !== undefined) {
			const between = top !== undefined && bottom !== undefined && top <= place && place + size <= bottom;
			// A lone `return false;` above a lone `}` could be anyone's.
			const witnesses = [
				wanted,
				between || place === top ? lines(start - WITNESS_LINES, start) : "",
				between || place + size === bottom ? lines(end, end + WITNESS_LINES) : "",
			].flatMap((text) => text.split("\n").filter((line) => /[\w\x80-\xff]/.test(line) && tallies()[1].has(line)));
			const isAnchored = between || place === top || place + size === bottom;
			return at(place, isAnchored && witnesses.length >= 2 && !wasCopied(wanted));
		}
		if (top !== undefined && bottom !== undefined && top <= bottom) {
			return { span: { start: top, end: bottom }, intact: false };
		}
		return at(top ?? (bottom === undefined ? start : Math.max(0, bottom - size)), false);
	};
}

/** Every line between two LFs, so that a search finds only whole lines, whatever their endings. */
function searchable(bytes: string): string {
	return `\n${bytes.replaceAll("\r\n", "\n")}${bytes && !bytes.endsWith("\n") ? "\n" : ""}`;
}

function tally(text: string): Map<string, number> {
	const counts = new Map<string, number>();
	for (const line of text.slice(1, -1).split("\n")) counts.set(line, (counts.get(line) ?? 0) + 1);
	return counts;
}
