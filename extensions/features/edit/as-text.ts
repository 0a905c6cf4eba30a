import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { attempt } from "../../config/diagnostic.ts";
import { realPath } from "../../config/places.ts";
import { readEditable } from "../../session/files/editable.ts";
import { digestOf, type Snapshots } from "../../session/files/snapshots.ts";
import { fromBytes, Text } from "../../session/files/text.ts";
import { type EditInput, parseEdits, type TextEdit } from "./arguments.ts";
import { placer } from "./place.ts";

/** Each edit as the text that it replaces and its replacement. An insertion takes in the line next to it. */
export function editsAsText(snapshots: Snapshots, ctx: ExtensionContext, file: string, input: EditInput): TextEdit[] {
	const path = realPath(file);
	const content = attempt([], path, () => readEditable(path));
	const bytes = Buffer.isBuffer(content) ? content : Buffer.alloc(0);
	const text = new Text(bytes);
	const snapshot = snapshots.of(ctx, path).find(({ tag }) => tag === input.tag);
	const place = snapshot && placer(snapshots, snapshot, { path, digest: digestOf(bytes), text });
	const lines = (start: number, end: number): string => fromBytes(text.slice(start, end));
	return parseEdits(input).map((edit) => {
		if ("oldText" in edit) return edit;
		const { start, end } = place?.(edit).span ?? edit;
		const added = edit.content.replace(/\r?\n$/, "");
		if (start < end)
			return { oldText: edit.content ? lines(start, end).replace(/\r?\n$/, "") : lines(start, end), newText: added };
		const neighbour = text.display(Math.max(0, start - 1));
		return { oldText: neighbour, newText: start === 0 ? `${added}\n${neighbour}` : `${neighbour}\n${added}` };
	});
}
