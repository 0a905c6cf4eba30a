import { existsSync, mkdirSync, readFileSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { replaceFile } from "../../config/replace-file.ts";
import { MiB } from "../../config/text-file.ts";
import type { Version } from "../../session/files/changes.ts";
import { digestOf } from "../../session/files/snapshots.ts";
import { pruneAfterWrite } from "../../session/prune.ts";

export const MAX_STORED_BYTES = 64 * MiB;
const CAPS = { bytes: 512 * MiB, days: 30 };

/** File contents by digest, shared by all sessions. Equal names hold equal bytes, so writers need no lock. */
export class VersionStore {
	private readonly folder: string;

	constructor(personal: string) {
		this.folder = join(personal, "timeline", "v1");
	}

	put({ digest, content }: Version): void {
		if (!content || content.length > MAX_STORED_BYTES) return;
		const path = join(this.folder, digest);
		if (existsSync(path)) {
			utimesSync(path, new Date(), new Date());
			return;
		}
		mkdirSync(this.folder, { recursive: true, mode: 0o700 });
		replaceFile(path, content, 0o600);
		void pruneAfterWrite(this.folder, content.length, CAPS);
	}

	/** Nothing if the content was pruned, was never stored, or is damaged. */
	get(digest: string): Buffer | undefined {
		const path = join(this.folder, basename(digest));
		const content = existsSync(path) ? readFileSync(path) : undefined;
		return content && digestOf(content) === digest ? content : undefined;
	}
}
