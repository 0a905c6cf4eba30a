import { readFileSync } from "node:fs";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { replaceControlCharacters, truncateToWidth } from "@earendil-works/pi-tui";
import { TextDocument } from "../../session/viewer/document.ts";
import { type Anchor, anchorAt, listNotes, locate } from "../../session/viewer/place.ts";
import { paneFor, type Scene } from "../../session/viewer/scene.ts";
import { Viewer } from "../../session/viewer/viewer.ts";

export type Choice = { kind: "approve" | "fresh" | "edit" } | { kind: "notes"; notes: string };

/** Returns what shows the plan until the user chooses. The notes stay from one showing to the next. */
export function planViewer(
	ctx: ExtensionContext,
	path: string,
	signal: AbortSignal | undefined,
): () => Promise<Choice | undefined> {
	const notes = new Set<{ id: number; text: string; anchor: Anchor }>();
	let lastId = 0;
	return async () => {
		const document = new TextDocument(path, readFileSync(path));
		const pane = paneFor(document);
		let choice: Choice | undefined;
		const choose = (viewer: Viewer, chosen: Choice): void => {
			choice = chosen;
			viewer.close();
		};
		const approve = (viewer: Viewer, kind: "approve" | "fresh"): void => {
			if (notes.size > 0) throw new Error("You have notes. Send them back with s, or delete them with d.");
			viewer.confirm(kind === "fresh" ? "approve into a fresh context" : "approve", () => choose(viewer, { kind }));
		};
		const sendBack = (viewer: Viewer, text: string): void => {
			const all = [text, listNotes(document, [...notes])].filter(Boolean).join("\n\n");
			if (all) choose(viewer, { kind: "notes", notes: all });
		};
		const scene = (): Scene => ({
			title: (theme, width) =>
				truncateToWidth(
					`${theme.bold("Review the plan")}  ${theme.fg("dim", replaceControlCharacters(path))}`,
					width,
					"…",
				),
			pane,
			notes: [...notes].map((note) => ({
				label: `Note ${note.id}: ${note.text}`,
				place: locate(document, note.anchor),
				remove: () => notes.delete(note),
			})),
			annotate(place) {
				const anchor = anchorAt(document, place);
				return (text) => notes.add({ id: ++lastId, text, anchor });
			},
			onClose: (viewer) =>
				notes.size > 0 ? viewer.confirm("leave, and lose your notes", viewer.close) : viewer.close(),
			keys: [
				{ key: "a", label: "approve", help: "Approve", run: (viewer) => approve(viewer, "approve") },
				{
					key: "f",
					label: "approve afresh",
					help: "Approve into a fresh context",
					run: (viewer) => approve(viewer, "fresh"),
				},
				{
					key: "e",
					label: "edit",
					help: "Edit it in your editor",
					run: (viewer) => choose(viewer, { kind: "edit" }),
				},
				{
					key: "s",
					label: "return",
					help: "Send it back with your notes",
					run: (viewer) =>
						viewer.ask("What should change? Your notes go with it.", (text) => sendBack(viewer, text)),
				},
			],
		});
		await Viewer.show(ctx, scene, { asks: "Review the plan", signal });
		return choice;
	};
}
