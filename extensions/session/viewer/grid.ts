import type { Box } from "./picture.ts";

const COLUMNS = "ABCDEFGH";
export const SIDE = COLUMNS.length;

export interface Cell {
	column: number;
	row: number;
}

export function parseCell(name: string): Cell {
	const [, letter, digit] = /^\s*([A-H])[ -]?([1-8])\s*$/.exec(name.toUpperCase()) ?? [];
	if (!letter) throw new Error(`A cell is A1 to H8, unlike "${name}".`);
	return { column: COLUMNS.indexOf(letter), row: Number(digit) - 1 };
}

export function cellName({ column, row }: Cell): string {
	return `${COLUMNS[column]}${row + 1}`;
}

/** Where the part of that number begins, if `length` is cut into the grid's parts. */
export function edge(length: number, part: number): number {
	return Math.floor((length * part) / SIDE);
}

/** The part that holds `position`. */
export function partAt(length: number, position: number): number {
	return Math.ceil(((position + 1) * SIDE) / length) - 1;
}

/** From one cell to another, both included. */
export function boxOf({ width, height }: { width: number; height: number }, a: Cell, b = a): Box {
	const [x, y] = [edge(width, Math.min(a.column, b.column)), edge(height, Math.min(a.row, b.row))];
	const [right, bottom] = [edge(width, Math.max(a.column, b.column) + 1), edge(height, Math.max(a.row, b.row) + 1)];
	return { x, y, width: Math.max(1, right - x), height: Math.max(1, bottom - y) };
}

/** The letters above a grid of that width. */
export function ruler(width: number): string {
	return Array.from(COLUMNS, (letter, part) =>
		`╷${letter.padStart((edge(width, part + 1) - edge(width, part)) >> 1)}`
			.padEnd(width)
			.slice(0, edge(width, part + 1) - edge(width, part)),
	).join("");
}

/** The digit beside a row, if a part begins there. */
export function rowLabel(height: number, row: number): string {
	return row === edge(height, partAt(height, row)) ? `${partAt(height, row) + 1}` : " ";
}
