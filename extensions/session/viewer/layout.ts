import { getLanguageFromPath, highlightCode, type Theme } from "@earendil-works/pi-coding-agent";
import { oncePer } from "../../catalog/once.ts";
import type { TextDocument } from "./document.ts";
import { defused, type Glyph, type Span, spansOfAnsi, toGlyphs, wrap } from "./glyphs.ts";
import { fencesOf, markdownSpans } from "./markdown.ts";

export const MAX_SHOWN_CHARACTERS = 10_000;
/** Code is coloured a block at a time, after as many lines again that may open a comment or a string. */
const BLOCK_LINES = 64;
const MAX_COLOURED_CHARACTERS = 50_000;
const MAX_KEPT_LINES = 2000;

/** Returns what gives a line's rows. Only the lines that are asked for are laid out. */
export function layOut(
	document: TextDocument,
	width: number,
	theme: Theme,
	isRendered: boolean,
): (line: number) => Glyph[][] {
	const fenceAt = fencesOf(document);
	const prose = markdownSpans(document, width, theme);
	const source = (line: number): string =>
		defused(document.line(line).text.slice(0, MAX_SHOWN_CHARACTERS).toWellFormed());
	const colour = oncePer(
		(block: { language: string | undefined; from: number; to: number }) => `${block.from} ${block.to}`,
		({ language, from, to }) => {
			const code = Array.from({ length: to - from }, (_, index) => source(from + index)).join("\n");
			return language && code.length <= MAX_COLOURED_CHARACTERS ? highlightCode(code, language) : [];
		},
	);
	const code = (line: number, language: string | undefined, first = 0): Span[] => {
		const block = line - (line % BLOCK_LINES);
		const from = Math.max(first, block - BLOCK_LINES);
		const spans = spansOfAnsi(colour({ language, from, to: block + BLOCK_LINES })[line - from] ?? "");
		return spans.map(({ text }) => text).join("") === source(line)
			? spans
			: [{ at: 0, text: source(line), style: "" }];
	};
	const spansOf = (line: number): Span[] => {
		const text = source(line);
		if (document.name.endsWith(".diff"))
			return [
				{
					at: 0,
					text,
					style: theme.getFgAnsi(
						text.startsWith("+") ? "toolDiffAdded" : text.startsWith("-") ? "toolDiffRemoved" : "toolDiffContext",
					),
				},
			];
		if (!document.isMarkdown || !isRendered) return code(line, getLanguageFromPath(document.name));
		const fence = fenceAt(line);
		if (!fence) return prose(line, text);
		return fence.isEdge
			? [{ at: 0, text, style: theme.getFgAnsi("mdCodeBlockBorder") }]
			: code(line, fence.language, fence.first + 1);
	};
	const kept = new Map<number, Glyph[][]>();
	return (line) => {
		if (kept.size > MAX_KEPT_LINES) kept.clear();
		if (!kept.has(line)) {
			const { start, text } = document.line(line);
			const rest = text.length - MAX_SHOWN_CHARACTERS;
			const cut =
				rest > 0
					? [
							{
								at: MAX_SHOWN_CHARACTERS,
								text: `… ${rest} more characters`,
								style: theme.getFgAnsi("warning"),
								replaces: rest,
							},
						]
					: [];
			kept.set(line, wrap(toGlyphs([...spansOf(line), ...cut], start), width));
		}
		return kept.get(line) as Glyph[][];
	};
}
