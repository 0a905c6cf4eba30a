import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Hunk } from "./hunks.ts";

/** A write that a tool has just made. */
export interface FileChange {
	ctx: ExtensionContext;
	tool: string;
	/** A real path. */
	path: string;
	/** `null` if the file is new. */
	before: Version | null;
	after: Version;
	/** The changed lines, where the tool knows them. */
	hunks?: Hunk[];
}

export interface Version {
	digest: string;
	/** Absent if the file was too large to read. */
	content?: Buffer;
}
