import { randomUUID } from "node:crypto";
import {
	accessSync,
	closeSync,
	constants,
	fchmodSync,
	fchownSync,
	ftruncateSync,
	openSync,
	readFileSync,
	renameSync,
	rmSync,
	type Stats,
	statSync,
	writeFileSync,
	writeSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { realPath } from "../../config/places.ts";

/** Failures that rule out a rename but not a write: a folder or owner that is not ours, a bind-mounted file. */
const RENAME_ONLY = ["EACCES", "EPERM", "EBUSY", "EXDEV", "EROFS", "EINVAL", "ENOTSUP"];

/** Writes a file so that its mode, owner and links stay, and so that a failure leaves the old content whole. */
export function writeWhole(path: string, content: Buffer): void {
	const stats = statSync(path, { throwIfNoEntry: false });
	// A rename would part a hard-linked file from its other names.
	if (!stats?.isFile()) writeFileSync(path, content);
	else if (stats.nlink > 1 || !replace(realPath(path), content, stats)) overwrite(path, content);
}

/** False if only writing in place can work. */
function replace(path: string, content: Buffer, { uid, gid, mode }: Stats): boolean {
	accessSync(path, constants.W_OK);
	const draft = join(dirname(path), `.po-${randomUUID()}.tmp`);
	try {
		withFile(draft, "wx", (file) => {
			writeFileSync(file, content);
			fchownSync(file, uid, gid);
			fchmodSync(file, mode);
		});
		renameSync(draft, path);
		return true;
	} catch (error) {
		rmSync(draft, { force: true });
		if (RENAME_ONLY.includes((error as NodeJS.ErrnoException).code ?? "")) return false;
		throw error;
	}
}

function overwrite(path: string, content: Buffer): void {
	withFile(path, "r+", (file) => {
		const old = readFileSync(file);
		const put = (source: Buffer, start: number, end: number, onProgress?: (at: number) => void): void => {
			for (let at = start; at < end; onProgress?.(at)) at += writeSync(file, source, at, end - at, at);
		};
		let touched = 0;
		try {
			// The part that needs new space goes first, so that a full disk is met before an old byte changes.
			put(content, old.length, content.length);
			put(content, 0, Math.min(old.length, content.length), (at) => {
				touched = at;
			});
			ftruncateSync(file, content.length);
		} catch (error) {
			put(old, 0, touched);
			ftruncateSync(file, old.length);
			throw error;
		}
	});
}

function withFile(path: string, flags: string, use: (file: number) => void): void {
	const file = openSync(path, flags, 0o600);
	try {
		use(file);
	} finally {
		closeSync(file);
	}
}
