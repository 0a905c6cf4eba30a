import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";

export interface Caps {
	bytes: number;
	days: number;
}

const DAY_MS = 24 * 60 * 60 * 1000;
/** What even an empty file costs, so that the cap on size also bounds their number. */
const BLOCK_BYTES = 4096;

/** By folder, and not by session: a process may run thousands of children, and each would look at every file. */
const sincePrune = new Map<string, number>();

/**
 * Deletes a folder's files beyond the caps, the longest untouched first. It looks after the process's first write there,
 * and again with each sixteenth of the cap on size. Other processes may be doing the same.
 */
export async function pruneAfterWrite(
	folder: string,
	bytes: number,
	caps: Caps,
	isInUse: (name: string) => boolean = () => false,
): Promise<void> {
	const written = (sincePrune.get(folder) ?? Infinity) + Math.max(bytes, BLOCK_BYTES);
	const isDue = written >= caps.bytes / 16;
	sincePrune.set(folder, isDue ? 0 : written);
	if (!isDue) return;

	const files: { name: string; size: number; mtimeMs: number }[] = [];
	// One at a time, so that thousands of files never hold up the session's own reads.
	for (const name of await readdir(folder).catch(() => [])) {
		const stats = await stat(join(folder, name)).catch(() => undefined);
		if (stats) files.push({ name, size: Math.max(stats.size, BLOCK_BYTES), mtimeMs: stats.mtimeMs });
	}
	let total = 0;
	for (const { name, size, mtimeMs } of files.sort((a, b) => b.mtimeMs - a.mtimeMs)) {
		total += size;
		const isSurplus = total > caps.bytes || Date.now() - mtimeMs > caps.days * DAY_MS;
		if (isSurplus && !isInUse(name)) await rm(join(folder, name)).catch(() => {});
	}
}
