import { visibleWidth } from "@earendil-works/pi-tui";

/** A run of a line's source, as it is to look. Markup that is hidden is in no span. */
export interface Span {
	/** Its offset in the line. */
	at: number;
	text: string;
	/** Escape sequences. */
	style: string;
	/** The length of the source that it stands for, if it is not that source itself. */
	replaces?: number;
}

/** What takes up one place on the screen, and the source that it shows. */
export interface Glyph {
	text: string;
	width: number;
	style: string;
	start: number;
	end: number;
}

const TAB = "   ";
const graphemes = new Intl.Segmenter();

/** Puts a visible sign of the same length in place of each character that a terminal would obey. */
export function defused(text: string): string {
	return text.replace(/[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu, (sign) =>
		sign < " " ? String.fromCharCode(0x2400 + sign.charCodeAt(0)) : "\ufffd",
	);
}

export function toGlyphs(spans: Span[], lineStart: number): Glyph[] {
	return spans.flatMap(({ at, text, style, replaces }) => {
		const isPlain = /^[ -~]*$/.test(text);
		let offset = lineStart + at;
		return (isPlain ? [...text] : Array.from(graphemes.segment(text), ({ segment }) => segment)).map(
			(sign): Glyph => {
				const start = offset;
				if (replaces === undefined) offset += sign.length;
				const shown = sign === "\t" ? TAB : sign;
				return {
					text: shown,
					width: isPlain ? 1 : visibleWidth(shown),
					style,
					start,
					end: replaces === undefined ? offset : start + replaces,
				};
			},
		);
	});
}

/** Breaks after a space where there is one. An empty line is one empty row. */
export function wrap(glyphs: Glyph[], width: number): Glyph[][] {
	const rows: Glyph[][] = [];
	let [from, used, space] = [0, 0, -1];
	for (const [index, glyph] of glyphs.entries()) {
		while (used + glyph.width > width && index > from) {
			const next = space > from ? space + 1 : index;
			rows.push(glyphs.slice(from, next));
			used = glyphs.slice(next, index).reduce((total, other) => total + other.width, 0);
			from = next;
		}
		used += glyph.width;
		if (glyph.text === " ") space = index;
	}
	return [...rows, glyphs.slice(from)];
}

/** The spans of a line that a highlighter has coloured. */
export function spansOfAnsi(line: string): Span[] {
	const spans: Span[] = [];
	let [at, style] = [0, ""];
	for (const [index, part] of line.split("\x1b").entries()) {
		const length = index === 0 ? 0 : part.indexOf("m") + 1;
		if (length > 0) style = `${part.startsWith("[39m") ? "" : style}\x1b${part.slice(0, length)}`;
		spans.push({ at, text: part.slice(length), style });
		at += part.length - length;
	}
	return spans;
}
