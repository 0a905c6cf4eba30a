import { relative } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { replaceControlCharacters } from "@earendil-works/pi-tui";
import { describeChange } from "../../session/files/diff.ts";
import { findHunks } from "../../session/files/find-hunks.ts";
import type { Hunk } from "../../session/files/hunks.ts";
import { Text } from "../../session/files/text.ts";
import { inertCode } from "../../session/output.ts";
import { type ChangeRecord, changeEntry, undoEntry } from "./entries.ts";
import type { VersionStore } from "./store.ts";

export interface Change extends ChangeRecord {
	id: string;
	/** Counted from 1, as is `turn`. */
	number: number;
	turn: number;
	prompt: string;
	/** The path as shown to the user. */
	name: string;
	undone: boolean;
}

/** Every change of the session, on all branches: `/tree` moves the conversation, not the files. */
export function readHistory({ sessionManager, cwd }: ExtensionContext): Change[] {
	const changes = new Map<string, Change>();
	let turn = 0;
	let prompt = "";
	for (const entry of sessionManager.getEntries()) {
		if (entry.type === "message" && entry.message.role === "user") {
			const { content } = entry.message;
			const text = typeof content === "string" ? content : content.find((part) => part.type === "text")?.text;
			[turn, prompt] = [turn + 1, replaceControlCharacters(text?.slice(0, 60) ?? "")];
		} else if (entry.type === "custom" && entry.customType === changeEntry.type) {
			const record = changeEntry.read(entry);
			const path = relative(cwd, record.path);
			const name = replaceControlCharacters(path.startsWith("..") ? record.path : path);
			changes.set(entry.id, {
				...record,
				id: entry.id,
				number: changes.size + 1,
				turn,
				prompt,
				name,
				undone: false,
			});
		} else if (entry.type === "custom" && entry.customType === undoEntry.type) {
			for (const id of undoEntry.read(entry).changes) Object.assign(changes.get(id) ?? {}, { undone: true });
		}
	}
	return [...changes.values()];
}

/** A change's two sides, unless the store no longer has them. */
export function openChange(
	store: VersionStore,
	change: Change,
): { before: Text; after: Text; hunks: Hunk[] } | undefined {
	const [old, now] = [change.before === null ? Buffer.alloc(0) : store.get(change.before), store.get(change.after)];
	if (!old || !now) return undefined;
	const [before, after] = [new Text(old), new Text(now)];
	return { before, after, hunks: change.hunks ?? findHunks(before, after) };
}

export function diffOf(store: VersionStore, change: Change): string {
	const sides = openChange(store, change);
	if (!sides) return "Its contents are no longer stored.";
	return inertCode(describeChange("", sides.before, sides.after, sides.hunks).diff);
}

export function changeLabel({ number, tool, name, before, undone }: Change): string {
	return `${number}. ${tool} ${name}${before === null ? " (new)" : ""}${undone ? " (undone)" : ""}`;
}

export function turnLabel({ turn, prompt }: Change): string {
	return `Turn ${turn}: ${prompt}`;
}
