import type { Theme } from "@earendil-works/pi-coding-agent";
import {
	backgroundAnsi,
	foregroundAnsi,
	getCapabilities,
	getCellDimensions,
	Image,
	rgbColor,
} from "@earendil-works/pi-tui";
import { boxOf, type Cell, cellName, edge, partAt, rowLabel, ruler, SIDE } from "./grid.ts";
import type { Marks, Pane } from "./pane.ts";
import type { Box, Picture, Pixels } from "./picture.ts";
import type { Place } from "./place.ts";

const INKS = { grid: [128, 128, 128], note: [255, 190, 0], cursor: [255, 0, 200] };
/** The dark patch under a cell's name, in pixels. */
const LABEL = { width: 22, height: 16 };
const MOVES: Record<string, [number, number]> = {
	left: [-1, 0],
	right: [1, 0],
	up: [0, -1],
	k: [0, -1],
	down: [0, 1],
	j: [0, 1],
};

/** The image itself where the terminal has a protocol for that, and else in coloured half blocks. */
export class ImagePane implements Pane {
	showsGrid: boolean;
	/** The cells are parts of the image, whatever its size on the screen. */
	readonly layout = "";
	private readonly picture: Picture;
	private cursor: Cell = { column: 0, row: 0 };
	private origin: Cell | undefined;
	private small: Pixels | undefined;
	private drawn: { key: string; lines: string[] } | undefined;
	private imageId: number | undefined;

	constructor(picture: Picture, earlier?: Pane) {
		this.picture = picture;
		this.showsGrid = earlier?.showsGrid ?? false;
	}

	get position(): string {
		return `${this.showsGrid ? `${cellName(this.cursor)}, ` : ""}${this.picture.width}x${this.picture.height}`;
	}

	invalidate(): void {
		this.drawn = undefined;
	}

	render(width: number, height: number, theme: Theme, { notes }: Marks): string[] {
		const key = JSON.stringify([width, height, this.showsGrid, this.selection(), notes]);
		if (this.drawn?.key !== key) {
			const boxes = notes.filter((place) => "x" in place);
			const lines = getCapabilities().images
				? this.asImage(width, height, boxes)
				: this.asBlocks(width, height, theme, boxes);
			this.drawn = { key, lines: Array.from({ length: height }, (_, row) => lines[row] ?? "") };
		}
		return this.drawn.lines;
	}

	handle(key: string): boolean {
		const move = Object.hasOwn(MOVES, key) ? MOVES[key] : undefined;
		const within = (part: number): number => Math.max(0, Math.min(SIDE - 1, part));
		if (!move && key !== "v") return false;
		if (move && this.showsGrid)
			this.cursor = { column: within(this.cursor.column + move[0]), row: within(this.cursor.row + move[1]) };
		if (!move) this.origin = this.origin ? undefined : this.cursor;
		this.showsGrid = true;
		return true;
	}

	selection(): Box {
		const { width, height } = this.picture;
		return this.showsGrid ? boxOf(this.picture, this.cursor, this.origin) : { x: 0, y: 0, width, height };
	}

	clearSelection(): boolean {
		const had = this.origin !== undefined;
		this.origin = undefined;
		return had;
	}

	reveal(place: Place): void {
		if (!("x" in place)) return;
		this.showsGrid = true;
		this.cursor = { column: partAt(this.picture.width, place.x), row: partAt(this.picture.height, place.y) };
	}

	resolve(cell: Cell): Box[] {
		return [boxOf(this.picture, cell)];
	}

	/** A copy that fits, with the notes and the cursor outlined. */
	private marked(maxWidth: number, maxHeight: number, notes: Box[], { hasLines }: { hasLines: boolean }): Pixels {
		const { picture } = this;
		const scale = Math.min(maxWidth / picture.width, maxHeight / picture.height);
		const [width = 1, height = 1] = [picture.width, picture.height].map((side) =>
			Math.max(1, Math.floor(side * scale)),
		);
		if (this.small?.width !== width || this.small.height !== height) this.small = picture.scaled(width, height);
		const data = this.small.data.slice();
		const outline = (box: Box, ink: number[]): void => {
			const [left, top] = [
				Math.floor((box.x * width) / picture.width),
				Math.floor((box.y * height) / picture.height),
			];
			const right = Math.max(left, Math.floor(((box.x + box.width) * width) / picture.width) - 1);
			const bottom = Math.max(top, Math.floor(((box.y + box.height) * height) / picture.height) - 1);
			for (let y = top; y <= bottom; y++) {
				for (let x = left; x <= right; x += y === top || y === bottom ? 1 : Math.max(1, right - left))
					data.set([...ink, 255], (y * width + x) * 4);
			}
		};
		if (this.showsGrid && hasLines) for (const cell of allCells()) outline(boxOf(picture, cell), INKS.grid);
		for (const box of notes) outline(box, INKS.note);
		if (this.showsGrid) outline(this.selection(), INKS.cursor);
		return { data, width, height };
	}

	private asImage(columns: number, rows: number, notes: Box[]): readonly string[] {
		const { widthPx, heightPx } = getCellDimensions();
		const pixels = this.marked((columns - 2) * widthPx, rows * heightPx, notes, { hasLines: true });
		const labels = (this.showsGrid ? allCells() : []).map((cell) => ({
			text: cellName(cell),
			x: edge(pixels.width, cell.column) + 2,
			y: edge(pixels.height, cell.row),
		}));
		for (const { x, y } of labels) {
			const patch = Buffer.alloc(
				Math.max(0, Math.min(LABEL.width, pixels.width - x + 2)) * 4,
				Buffer.of(0, 0, 0, 255),
			);
			for (let row = y; row < Math.min(y + LABEL.height, pixels.height); row++)
				pixels.data.set(patch, (row * pixels.width + x - 2) * 4);
		}
		const options = { maxWidthCells: columns, maxHeightCells: rows, imageId: this.imageId };
		const image = new Image(
			this.picture.encode(pixels, labels).toString("base64"),
			"image/png",
			{ fallbackColor: (text) => text },
			options,
		);
		const lines = image.render(columns);
		this.imageId = image.getImageId();
		return lines;
	}

	private asBlocks(columns: number, rows: number, theme: Theme, notes: Box[]): string[] {
		const { data, width, height } = this.marked(columns - 4, (rows - 1) * 2, notes, { hasLines: false });
		const colorAt = (x: number, y: number): ReturnType<typeof rgbColor> => {
			const [red = 0, green = 0, blue = 0, alpha = 0] = data.subarray((y * width + x) * 4, (y * width + x) * 4 + 4);
			const overGrey = (value: number): number => Math.round((value * alpha + 128 * (255 - alpha)) / 255);
			return rgbColor(overGrey(red), overGrey(green), overGrey(blue));
		};
		const mode = theme.getColorMode();
		const count = Math.ceil(height / 2);
		const lines = Array.from({ length: count }, (_, row) => {
			const block = (x: number): string =>
				`${foregroundAnsi(colorAt(x, row * 2), mode)}${row * 2 + 1 < height ? backgroundAnsi(colorAt(x, row * 2 + 1), mode) : ""}▀`;
			return ` ${this.showsGrid ? theme.fg("accent", rowLabel(count, row)) : " "} ${Array.from({ length: width }, (__, x) => block(x)).join("")}\x1b[0m`;
		});
		return [this.showsGrid ? `   ${theme.fg("accent", ruler(width))}` : "", ...lines];
	}
}

function allCells(): Cell[] {
	return Array.from({ length: SIDE * SIDE }, (_, index) => ({ column: index % SIDE, row: Math.floor(index / SIDE) }));
}
