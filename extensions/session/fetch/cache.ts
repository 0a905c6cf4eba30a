import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { isFolder, readJson } from "../../catalog/disk.ts";
import { COMMIT_ID, FILES, isCached, type Remote } from "../../catalog/remote.ts";
import { attempt } from "../../config/diagnostic.ts";
import { download } from "./download.ts";

const DRAFT_PREFIX = ".draft-";
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

export function isPinned({ source }: Remote): boolean {
	return source.kind === "git"
		? COMMIT_ID.test(source.revision)
		: /^\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/.test(source.version);
}

export function cachedRevision({ entry }: Remote): unknown {
	return attempt([], entry, () => readJson(join(entry, "source.json")).revision);
}

/** Fetches into a draft and renames that into place, so an entry is whole or absent whatever other processes do. */
export async function fetchIntoCache(remote: Remote): Promise<string> {
	const cache = dirname(remote.entry);
	mkdirSync(cache, { recursive: true, mode: 0o700 });
	removeAbandonedDrafts(cache);
	const draft = mkdtempSync(join(cache, DRAFT_PREFIX));
	try {
		const entry = join(draft, "new");
		mkdirSync(entry);
		const revision = await download(remote.source, join(entry, FILES));
		const inner = relative(join(remote.entry, FILES), remote.root);
		if (!isFolder(join(entry, FILES, inner))) throw new Error(`The source has no folder ${inner}.`);
		writeFileSync(join(entry, "source.json"), JSON.stringify({ version: 1, revision }));
		if (cachedRevision(remote) === revision) return revision;
		try {
			if (isCached(remote)) renameSync(remote.entry, join(draft, "old"));
			renameSync(entry, remote.entry);
		} catch (error) {
			// Unless another process has just put the same there.
			if (cachedRevision(remote) !== revision) throw error;
		}
		return revision;
	} finally {
		rmSync(draft, { recursive: true, force: true });
	}
}

function removeAbandonedDrafts(cache: string): void {
	for (const name of readdirSync(cache).filter((candidate) => candidate.startsWith(DRAFT_PREFIX))) {
		const made = statSync(join(cache, name), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
		if (made < Date.now() - ABANDONED_AFTER_MS) rmSync(join(cache, name), { recursive: true, force: true });
	}
}
