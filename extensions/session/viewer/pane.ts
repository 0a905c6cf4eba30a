import type { Theme } from "@earendil-works/pi-coding-agent";
import type { Cell } from "./grid.ts";
import type { Place } from "./place.ts";

export interface Marks {
	notes: Place[];
	isChanged?(line: number): boolean;
}

/** A document on the screen, with the user's place in it. */
export interface Pane {
	showsGrid: boolean;
	/** Differs whenever a cell of the grid would mean something else. */
	readonly layout: string;
	readonly position: string;
	/** Whether the pane that it took over from had a selection, whose text is gone. */
	readonly hasLostSelection?: boolean;
	render(width: number, height: number, theme: Theme, marks: Marks): string[];
	/** Whether the key was the pane's. */
	handle(key: string): boolean;
	/** What a note would be about. */
	selection(): Place;
	/** Whether there was one. */
	clearSelection(): boolean;
	reveal(place: Place): void;
	/** What a cell shows: for text, a range for each row. */
	resolve(cell: Cell): Place[];
	invalidate(): void;
}
