import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";

export interface Caps {
	bytes: number;
	days: number;
}

const DAY_MS = 24 * 60 * 60 * 1000;
/** What even an empty file costs, so that the cap on size also bounds their number. */
const BLOCK_BYTES = 4096;

/** Deletes a folder's files beyond the caps, the longest untouched first. Other sessions may be doing the same. */
export async function prune(
	folder: string,
	caps: Caps,
	isInUse: (name: string) => boolean = () => false,
): Promise<void> {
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
