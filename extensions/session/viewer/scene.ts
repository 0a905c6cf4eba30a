import type { Theme } from "@earendil-works/pi-coding-agent";
import type { Document } from "./document.ts";
import { ImagePane } from "./image-pane.ts";
import type { Marks, Pane } from "./pane.ts";
import type { Place } from "./place.ts";
import { TextPane } from "./text-pane.ts";
import type { Viewer } from "./viewer.ts";

export interface ShownNote {
	label: string;
	/** Absent if it is stale. */
	place: Place | undefined;
	remove(): unknown;
}

/** What the viewer shows at one moment. */
export interface Scene {
	/** Inert and styled. */
	title(theme: Theme, width: number): string;
	pane: Pane;
	notes?: ShownNote[];
	isChanged?: Marks["isChanged"];
	/** In place of just closing. */
	onClose?(viewer: Viewer): unknown;
	/** Begins a note on `place`, and returns what saves its text. The document may change while that is typed. */
	annotate?(place: Place): (text: string) => unknown;
	/** With `label`, a key is in the hints, and with `help` only in the help. */
	keys: { key: string; label?: string; help?: string; run(viewer: Viewer): unknown }[];
}

export function paneFor(document: Document, earlier?: Pane): Pane {
	return document.kind === "text" ? new TextPane(document, earlier) : new ImagePane(document, earlier);
}
