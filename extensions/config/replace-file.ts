import { renameSync, rmSync, writeFileSync } from "node:fs";

/** Renames into place, which never leaves half a file, nor writes through a link that a repository put there. */
export function replaceFile(path: string, content: string | Buffer, mode?: number): void {
	const draft = `${path}.${process.pid}.tmp`;
	try {
		// A killed process with the same ID may have left one.
		rmSync(draft, { force: true });
		writeFileSync(draft, content, { flag: "wx", mode });
		renameSync(draft, path);
	} finally {
		rmSync(draft, { force: true });
	}
}
