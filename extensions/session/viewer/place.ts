import { type Static, Type } from "typebox";
import { sectionText } from "../../selection/prompt.ts";
import type { Document, Range, TextDocument } from "./document.ts";
import { defused } from "./glyphs.ts";
import type { Box } from "./picture.ts";

export type Place = Range | Box;

const whole = Type.Integer();
/** A place, with what finds it again in a later version of its document. */
export const anchorSchema = Type.Union([
	Type.Object({ digest: Type.String(), x: whole, y: whole, width: whole, height: whole }),
	Type.Object({
		digest: Type.String(),
		start: whole,
		quote: Type.String(),
		before: Type.String(),
		after: Type.String(),
		/** Which of the quote with its context before, after, on both sides and alone occurred only once. */
		unique: Type.Array(Type.Enum(["both", "before", "after", "alone"])),
	}),
]);
export type Anchor = Static<typeof anchorSchema>;

const MAX_QUOTE_CHARACTERS = 20_000;
const CONTEXTS = [32, 256];
/** A shorter quote that turns up somewhere else may well be another use of the same words. */
const DISTINCTIVE_CHARACTERS = 20;

export function anchorAt(document: Document, place: Place): Anchor {
	if (!("start" in place) || document.kind !== "text") return { ...(place as Box), digest: document.digest() };
	const { text } = document;
	const { start, end } = place;
	if (end - start > MAX_QUOTE_CHARACTERS)
		throw new Error(`A note quotes at most ${MAX_QUOTE_CHARACTERS} characters. Select less.`);
	const options = CONTEXTS.map((size) => {
		const parts = {
			quote: text.slice(start, end),
			before: text.slice(Math.max(0, start - size), start),
			after: text.slice(end, end + size),
		};
		const unique = clues(parts).flatMap(({ kind, needle }) => (onlyPlace(text, needle) === undefined ? [] : kind));
		return { digest: document.digest(), start, ...parts, unique };
	});
	return options.find(({ unique }) => unique.length > 0) ?? (options[0] as Anchor);
}

/** Where an anchor's text is now. Nothing if it has changed, or if two places could be meant. */
export function locate(document: Document, anchor: Anchor): Place | undefined {
	const isSame = anchor.digest === document.digest();
	if (!("quote" in anchor))
		return isSame ? { x: anchor.x, y: anchor.y, width: anchor.width, height: anchor.height } : undefined;
	const at = (start: number): Range => ({ start, end: start + anchor.quote.length });
	if (isSame) return at(anchor.start);
	for (const { kind, needle, lead } of clues(anchor)) {
		if (document.kind !== "text") break;
		const found = anchor.unique.includes(kind) ? onlyPlace(document.text, needle) : undefined;
		if (found !== undefined && (kind === "both" || fits(document.text, at(found + lead), anchor, kind === "alone")))
			return at(found + lead);
	}
	return undefined;
}

/** Whether the quote still ends where lines or words do and, unless it may have moved, has its neighbours on the right sides. */
function fits(
	text: string,
	{ start, end }: Range,
	{ before, after }: Record<"before" | "after", string>,
	mayMove: boolean,
): boolean {
	const kindOf = (sign = "\n"): number => (sign === "\n" ? 0 : /[\p{L}\p{N}_]/u.test(sign) ? 1 : 2);
	if (kindOf(text[start - 1]) !== kindOf(before.at(-1)) || kindOf(text[end]) !== kindOf(after[0])) return false;
	return mayMove || ((onlyPlace(text, before) ?? start) <= start && (onlyPlace(text, after) ?? end) >= end);
}

function clues({ quote, before, after }: Record<"quote" | "before" | "after", string>): {
	kind: "both" | "before" | "after" | "alone";
	needle: string;
	lead: number;
}[] {
	const all = [
		{ kind: "both", needle: before + quote + after, lead: before.length },
		{ kind: "before", needle: before + quote, lead: before.length },
		{ kind: "after", needle: quote + after, lead: 0 },
		{ kind: "alone", needle: quote, lead: 0 },
	] as const;
	return all.filter(({ kind, needle }) => kind === "both" || needle.length >= DISTINCTIVE_CHARACTERS);
}

function onlyPlace(text: string, needle: string): number | undefined {
	const first = text.indexOf(needle);
	return first < 0 || text.includes(needle, first + 1) ? undefined : first;
}

/** Lines and columns count from 1, and the end is included. */
export function positionOf(
	document: TextDocument,
	{ start, end }: Range,
): Record<"line" | "column" | "endLine" | "endColumn", number> {
	const [first, last] = [document.lineAt(start), document.lineAt(Math.max(start, end - 1))];
	return {
		line: first + 1,
		column: start - document.line(first).start + 1,
		endLine: last + 1,
		endColumn: end - document.line(last).start,
	};
}

export function describePlace(document: Document, place: Place): string {
	if (!("start" in place) || document.kind !== "text") {
		const { x, y, width, height } = place as Box;
		return `pixels x ${x}, y ${y}, ${width}x${height}`;
	}
	const { line, column, endLine, endColumn } = positionOf(document, place);
	if (column === 1 && place.end >= document.line(endLine - 1).end)
		return line === endLine ? `line ${line}` : `lines ${line}-${endLine}`;
	return line === endLine
		? `line ${line}, columns ${column}-${endColumn}`
		: `line ${line} column ${column} to line ${endLine} column ${endColumn}`;
}

export function quoted(text: string): string {
	return `<quote>${sectionText("quote", `.${defused(text)}.`).slice(1, -1)}</quote>`;
}

/** Notes as the model gets them. */
export function listNotes(document: Document, notes: { id: number; text: string; anchor: Anchor }[]): string {
	return notes
		.map(({ id, text, anchor }) => {
			const place = locate(document, anchor);
			const where = place ? describePlace(document, place) : "stale: what it is about has changed";
			return [`Note ${id} (${where}): ${defused(text)}`, ...("quote" in anchor ? [quoted(anchor.quote)] : [])].join(
				"\n",
			);
		})
		.join("\n\n");
}
