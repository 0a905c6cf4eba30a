import type { Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import { Marked, type Token, visibleWidth } from "@earendil-works/pi-tui";
import { oncePer } from "../../catalog/once.ts";
import type { TextDocument } from "./document.ts";
import { defused, type Span } from "./glyphs.ts";

// Pi's renderer does not say which source a row shows, and notes and the grid need just that. So this goes line by line.

const { Lexer } = new Marked();
const [BOLD, ITALIC, UNDERLINE, STRUCK] = ["\x1b[1m", "\x1b[3m", "\x1b[4m", "\x1b[9m"];
const MAX_TABLE_ROWS = 100;
const MAX_MARKED_UP_CHARACTERS = 4000;

/** Returns what says whether a line is code, and of which language. It reads no further than it is asked. */
export function fencesOf(
	document: TextDocument,
): (line: number) => { language: string; isEdge: boolean; first: number } | undefined {
	const blocks: { language: string; first: number; last: number }[] = [];
	let [read, opening] = [-1, ""];
	return (line) => {
		for (; read < line; read++) {
			const [, marks = "", info = ""] =
				/^[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}|~{3,})([^`]*)$/.exec(document.line(read + 1).text) ?? [];
			if (!marks) continue;
			if (!opening) blocks.push({ language: info.trim().split(/\s/, 1)[0] ?? "", first: read + 1, last: Infinity });
			const closes = opening && marks.startsWith(opening) && !info.trim();
			if (closes) Object.assign(blocks.at(-1) ?? {}, { last: read + 1 });
			opening = closes ? "" : opening || marks;
		}
		const block = blocks.findLast(({ first }) => first <= line);
		return block && line <= block.last
			? { ...block, isEdge: line === block.first || line === block.last }
			: undefined;
	};
}

export function headingOf(text: string): { level: number; at: number } | undefined {
	const [marks] = /^ {0,3}#{1,6}[ \t]+/.exec(text) ?? [];
	return marks ? { level: marks.trim().length, at: marks.length } : undefined;
}

/** Returns what gives a line of prose without its markup. `text` is the line, defused. */
export function markdownSpans(
	document: TextDocument,
	room: number,
	theme: Theme,
): (line: number, text: string) => Span[] {
	const color = (name: ThemeColor): string => theme.getFgAnsi(name);
	const inline = (source: string, at: number, style: string): Span[] =>
		source.length > MAX_MARKED_UP_CHARACTERS || !/[*_`[~\\]/.test(source)
			? [{ at, text: source, style }]
			: (walk(Lexer.lexInline(source), source, at, style) ?? [{ at, text: source, style }]);
	const walk = (tokens: Token[], source: string, base: number, outer: string): Span[] | undefined => {
		if (tokens.map(({ raw }) => raw).join("") !== source) return undefined;
		const styles: Record<string, string> = {
			strong: BOLD,
			em: ITALIC,
			del: STRUCK,
			codespan: color("mdCode"),
			link: color("mdLink") + UNDERLINE,
			escape: "",
		};
		let offset = base;
		return tokens.flatMap((token) => {
			const [at, style] = [offset, outer + (styles[token.type] ?? "")];
			offset += token.raw.length;
			const inner = Object.hasOwn(styles, token.type) && "text" in token ? String(token.text) : "";
			const lead = inner ? token.raw.indexOf(inner, inner === token.raw ? 0 : 1) : -1;
			if (lead < 0) return { at, text: token.raw, style };
			return (
				("tokens" in token && token.tokens && walk(token.tokens, inner, at + lead, style)) || {
					at: at + lead,
					text: inner,
					style,
				}
			);
		});
	};

	const cellsOf = (row: string): { source: string; spans: Span[]; at: number; width: number }[] =>
		Array.from(row.matchAll(/\|((?:\\.|[^|\\])*)/g), ({ index, 1: source = "" }) => {
			const spans = /^[ :]*-[ :-]*$/.test(source) && /^[|:\- ]*$/.test(row) ? [] : inline(source, index + 1, "");
			return { source, spans, at: index, width: visibleWidth(spans.map((span) => span.text).join("")) };
		});
	const widthsOf = oncePer(
		(row: string) => row,
		(row) => cellsOf(row).map(({ width }) => width),
	);

	return (line, text) => {
		const heading = headingOf(text);
		if (heading)
			return inline(
				text.slice(heading.at),
				heading.at,
				color("mdHeading") + BOLD + (heading.level === 1 ? UNDERLINE : ""),
			);
		if (/^ {0,3}(?:-{3,}|\*{3,}|_{3,}|={3,}) *$/.test(text))
			return [{ at: 0, text: "─".repeat(24), style: color("mdHr"), replaces: text.length }];
		if (text.startsWith("|")) {
			const rows = tableAround(document, line).map(widthsOf);
			const widths = widthsOf(text).map((own, column) => Math.max(own, ...rows.map((row) => row[column] ?? 0)));
			// Padding that does not fit would only wrap.
			const isAligned = widths.reduce((total, width) => total + width + 1, 0) <= room;
			return cellsOf(text).flatMap(({ source, spans, at, width }, column): Span[] => {
				const fill = (spans.length === 0 && source ? "─" : " ").repeat(
					isAligned ? (widths[column] ?? width) - width : spans.length === 0 && source ? 3 : 0,
				);
				const border = color("mdHr");
				return [
					{ at, text: "│", style: border },
					...spans,
					{ at: at + 1 + source.length, text: fill, style: border, replaces: 0 },
				];
			});
		}
		const [, quotes = "", indent = "", marker = ""] =
			/^((?: {0,3}> ?)*)([ \t]*)((?:[-*+]|\d{1,9}[.)]) )?/.exec(text) ?? [];
		const at = quotes.length + indent.length;
		// It may be code, whose marks mean something else.
		if (!marker && /^(?: {4}|\t)/.test(indent)) return [{ at: 0, text, style: "" }];
		return [
			{ at: 0, text: quotes.replaceAll(">", "│"), style: color("mdQuoteBorder") },
			{ at: quotes.length, text: indent, style: "" },
			{ at, text: marker.replace(/^[-*+]/, "•"), style: color("mdListBullet") },
			...inline(text.slice(at + marker.length), at + marker.length, quotes ? color("mdQuote") : ""),
		];
	};
}

function tableAround(document: TextDocument, line: number): string[] {
	const rows: string[] = [];
	for (const step of [-1, 1]) {
		for (let other = line + step; Math.abs(other - line) < MAX_TABLE_ROWS && document.hasLine(other); other += step) {
			const { text } = document.line(other);
			if (!text.startsWith("|")) break;
			rows.push(defused(text.slice(0, MAX_MARKED_UP_CHARACTERS)));
		}
	}
	return rows;
}
