import { EntryKind } from "../../session/entries.ts";
import type { Hunk } from "../../session/files/hunks.ts";

/** `before` and `after` are digests of contents in the store. `before` is `null` for a new file. */
export interface ChangeRecord {
	tool: string;
	path: string;
	before: string | null;
	after: string;
	hunks?: Hunk[];
}

export const changeEntry = new EntryKind<ChangeRecord>("po-edit", 1);

/** `changes` are the IDs of change entries. */
export const undoEntry = new EntryKind<{ changes: string[] }>("po-undo", 1);
