import type { Theme } from "@earendil-works/pi-coding-agent";
import { attempt } from "../../config/diagnostic.ts";
import type { Range, TextDocument } from "./document.ts";
import type { Glyph } from "./glyphs.ts";
import { type Cell, edge, partAt, rowLabel, ruler } from "./grid.ts";
import { layOut, MAX_SHOWN_CHARACTERS } from "./layout.ts";
import type { Marks, Pane } from "./pane.ts";
import { anchorAt, locate, type Place } from "./place.ts";

/** One row of a line that may wrap. */
interface Spot {
	line: number;
	row: number;
}

const MIN_DIGITS = 4;
const [RESET, INVERSE, UNDERLINE] = ["\x1b[0m", "\x1b[7m", "\x1b[4m"];
const words = new Intl.Segmenter(undefined, { granularity: "word" });

export class TextPane implements Pane {
	showsGrid = false;
	hasLostSelection = false;
	private readonly document: TextDocument;
	private isRendered = true;
	private top: Spot = { line: 0, row: 0 };
	private cursor: Spot = { line: 0, row: 0 };
	/** Set while the cursor is on a word or a match, and not on a whole line. */
	private word: Range | undefined;
	/** Where the selection began. */
	private origin: Range | undefined;
	private size = { width: 0, height: 1 };
	private rowsOf: ((line: number) => Glyph[][]) | undefined;
	private shown: (Spot & { glyphs: Glyph[] })[] = [];

	/** It takes over the view of `earlier`, a pane of another version of the document. */
	constructor(document: TextDocument, earlier?: Pane) {
		this.document = document;
		if (!(earlier instanceof TextPane)) return;
		const was = earlier.selection();
		const now = attempt([], "", () => locate(document, anchorAt(earlier.document, was)) as Range | undefined);
		const lines = now ? document.lineAt(now.start) - earlier.document.lineAt(was.start) : 0;
		const moved = ({ line, row }: Spot): Spot => ({
			line: Math.max(0, document.hasLine(line + lines) || line + lines < 0 ? line + lines : document.lineCount - 1),
			row,
		});
		const shifted = (range: Range | undefined): Range | undefined =>
			now && range && { start: range.start + now.start - was.start, end: range.end + now.start - was.start };
		this.showsGrid = earlier.showsGrid;
		this.isRendered = earlier.isRendered;
		[this.top, this.cursor] = [moved(earlier.top), moved(earlier.cursor)];
		[this.word, this.origin] = [shifted(earlier.word), shifted(earlier.origin)];
		this.hasLostSelection = !now && Boolean(earlier.word ?? earlier.origin);
	}

	get layout(): string {
		return JSON.stringify([this.top, this.size, this.isRendered]);
	}

	get position(): string {
		return `line ${this.cursor.line + 1}, ${Math.round((100 * this.document.line(this.cursor.line).end) / Math.max(1, this.document.text.length - 1))}%`.replace(
			/\d{3}%/,
			"100%",
		);
	}

	invalidate(): void {
		this.rowsOf = undefined;
	}

	render(fullWidth: number, fullHeight: number, theme: Theme, { notes, isChanged }: Marks): string[] {
		const digits = Math.max(MIN_DIGITS, String(this.cursor.line + fullHeight).length);
		const [width, height] = [Math.max(8, fullWidth - digits - 4), fullHeight - Number(this.showsGrid)];
		if (width !== this.size.width) this.invalidate();
		this.size = { width, height };
		this.rowsOf ??= layOut(this.document, width, theme, this.isRendered);
		this.follow();
		this.shown = [];
		for (let spot: Spot | undefined = this.top; spot && this.shown.length < height; spot = this.next(spot, 1))
			this.shown.push({ ...spot, glyphs: this.rows(spot.line)[spot.row] ?? [] });

		const chosen = this.origin || this.word ? this.selection() : undefined;
		const touches = (range: Range, { start, end }: Range): boolean =>
			start < range.end && Math.max(end, start + 1) > range.start;
		const ranges = notes.filter((place) => "start" in place);
		const lines = Array.from({ length: height }, (_, y) => {
			const { line = -1, row = 0, glyphs = [] } = this.shown[y] ?? {};
			const noted =
				line < 0
					? []
					: ranges.filter((range) =>
							touches({ ...range, end: Math.max(range.end, range.start + 1) }, this.document.line(line)),
						);
			const isHere = line === this.cursor.line && row === this.cursor.row;
			const number = theme.fg(
				isHere ? "accent" : "dim",
				(isHere ? "›" : " ") + (line < 0 || row > 0 ? "" : `${line + 1}`).padStart(digits),
			);
			const flag =
				noted.length > 0
					? theme.fg("warning", "●")
					: line >= 0 && isChanged?.(line)
						? theme.fg("success", "+")
						: " ";
			const shade = (x: number): string =>
				this.showsGrid && (partAt(width, x) + partAt(height, y)) % 2 === 0 ? theme.getBgAnsi("selectedBg") : "";
			let [text, x, last] = ["", 0, ""];
			const put = (sign: string, own: string, size: number): void => {
				const style = own + shade(x);
				text += style === last ? sign : RESET + style + sign;
				[x, last] = [x + size, style];
			};
			for (const glyph of glyphs)
				put(
					glyph.text,
					glyph.style +
						(chosen && touches(chosen, glyph) ? INVERSE : "") +
						(noted.some((range) => touches(range, glyph)) ? UNDERLINE : ""),
					glyph.width,
				);
			while (this.showsGrid && x < width) put(" ", "", 1);
			return `${number}${flag}${this.showsGrid ? theme.fg("accent", `${rowLabel(height, y)} `) : " "}${text}${RESET}`;
		});
		return this.showsGrid ? [" ".repeat(digits + 4) + theme.fg("accent", ruler(width)), ...lines] : lines;
	}

	handle(key: string): boolean {
		const { height } = this.size;
		const rows = { up: -1, k: -1, down: 1, j: 1, pageUp: -height, b: -height, pageDown: height, space: height }[key];
		if (rows) this.moveRows(rows);
		else if (key === "left" || key === "right") this.moveWord(key === "left" ? -1 : 1);
		else if (key === "g" || key === "home") this.goTo(0);
		else if (key === "G" || key === "end") this.goTo(Infinity);
		else if (key === "v") this.origin = this.origin ? undefined : this.selection();
		else if (key === "r" && this.document.isMarkdown) {
			this.isRendered = !this.isRendered;
			this.invalidate();
		} else return false;
		return true;
	}

	selection(): Range {
		const { start, end } = this.word ?? this.document.line(this.cursor.line);
		return { start: Math.min(start, this.origin?.start ?? start), end: Math.max(end, this.origin?.end ?? end) };
	}

	clearSelection(): boolean {
		const had = Boolean(this.origin ?? this.word);
		this.origin = undefined;
		this.word = undefined;
		return had;
	}

	goTo(line: number): void {
		this.word = undefined;
		this.cursor = { line: this.document.hasLine(line) ? line : this.document.lineCount - 1, row: 0 };
	}

	reveal(place: Place): void {
		if (!("start" in place)) return;
		const line = this.document.lineAt(place.start);
		this.word = place;
		this.cursor = {
			line,
			row: Math.max(
				0,
				this.rows(line).findIndex((row) => (row.at(-1)?.end ?? 0) > place.start),
			),
		};
	}

	/** Selects the next match, going round at the end. Case counts only if the query has a capital. */
	search(query: string, direction: 1 | -1): boolean {
		const { text } = this.document;
		const pattern = new RegExp(
			query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"),
			query === query.toLowerCase() ? "gi" : "g",
		);
		const from = this.word?.start ?? this.document.line(this.cursor.line).start - direction / 2;
		let [first, previous]: (RegExpExecArray | undefined)[] = [];
		let found: RegExpExecArray | undefined;
		for (const match of text.matchAll(pattern)) {
			if (match.index - this.document.lineStart(match.index) >= MAX_SHOWN_CHARACTERS) continue;
			if (direction > 0 ? match.index > from : match.index >= from && previous)
				found = direction > 0 ? match : previous;
			if (found) break;
			[first, previous] = [first ?? match, match];
		}
		found ??= direction > 0 ? first : previous;
		if (found) this.reveal({ start: found.index, end: found.index + found[0].length });
		return found !== undefined;
	}

	resolve({ column, row }: Cell): Range[] {
		const { width, height } = this.size;
		return this.shown.slice(edge(height, row), edge(height, row + 1)).flatMap(({ glyphs }) => {
			let x = 0;
			const inside = glyphs.filter((glyph) => {
				x += glyph.width;
				return partAt(width, Math.min(width - 1, x - glyph.width)) === column && glyph.end > glyph.start;
			});
			const [first, last] = [inside[0], inside.at(-1)];
			return first && last ? { start: first.start, end: last.end } : [];
		});
	}

	private rows(line: number): Glyph[][] {
		return this.rowsOf?.(line) ?? [[]];
	}

	private next({ line, row }: Spot, step: number): Spot | undefined {
		if (this.rows(line)[row + step]) return { line, row: row + step };
		return this.document.hasLine(line + step)
			? { line: line + step, row: step > 0 ? 0 : this.rows(line + step).length - 1 }
			: undefined;
	}

	private away(from: Spot, rows: number): Spot {
		let spot = from;
		for (let left = Math.abs(rows); left > 0; left--) spot = this.next(spot, Math.sign(rows)) ?? spot;
		return spot;
	}

	private moveRows(rows: number): void {
		const before = this.cursor;
		this.cursor = this.away(before, rows);
		if (Math.abs(rows) > 1) this.top = this.away(this.top, rows);
		this.word = undefined;
	}

	private moveWord(step: number): void {
		const { word } = this;
		for (
			let line = this.cursor.line;
			this.document.hasLine(line) && Math.abs(line - this.cursor.line) < this.size.height;
			line += step
		) {
			const glyphs = this.rows(line).flat();
			const owners = glyphs.flatMap((glyph) => Array<Glyph>(glyph.text.length).fill(glyph));
			const from =
				word?.start ??
				(this.rows(this.cursor.line)[this.cursor.row]?.[0]?.start ?? this.document.line(this.cursor.line).start) -
					step;
			const all = Array.from(words.segment(glyphs.map(({ text }) => text).join("")))
				.filter(({ segment }) => segment.trim())
				.map(({ index, segment }) => ({
					start: owners[index]?.start ?? 0,
					end: owners[index + segment.length - 1]?.end ?? 0,
				}));
			const found = step > 0 ? all.find(({ start }) => start > from) : all.findLast(({ start }) => start < from);
			if (!found) continue;
			this.reveal(found);
			break;
		}
	}

	/** Scrolls as little as keeps the cursor in view, and the view full. */
	private follow(): void {
		const { height } = this.size;
		const fitted = ({ line, row }: Spot): Spot => ({ line, row: Math.min(row, this.rows(line).length - 1) });
		const isBefore = (a: Spot, b: Spot): boolean => (a.line - b.line || a.row - b.row) < 0;
		this.cursor = fitted(this.cursor);
		const [top, highest] = [fitted(this.top), this.away(this.cursor, 1 - height)];
		const followed = isBefore(this.cursor, top) ? this.cursor : isBefore(top, highest) ? highest : top;
		this.top = this.away(this.away(followed, height - 1), 1 - height);
	}
}
