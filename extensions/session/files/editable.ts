import { accessSync, constants, readFileSync, statSync } from "node:fs";
import { MiB } from "../../config/text-file.ts";

export const MAX_EDITABLE_BYTES = 128 * MiB;

/** As in Git, a file is binary if it has a NUL near its start. */
const SNIFFED_BYTES = 8000;

export function isBinary(content: Buffer): boolean {
	return content.subarray(0, SNIFFED_BYTES).includes(0);
}

/** The content of a text file that Po may edit, or else why it may not. */
export function readEditable(path: string, maxBytes = MAX_EDITABLE_BYTES): Buffer | string {
	const stats = statSync(path);
	if (!stats.isFile()) return "it is not a regular file";
	if (stats.size > maxBytes) return `it is larger than ${maxBytes / MiB} MiB`;
	if (!isWritable(path, stats.mode)) return "it is read-only";
	const content = readFileSync(path);
	return isBinary(content) ? "it is binary or UTF-16" : content;
}

/** The mode counts too, because root passes any access check. */
function isWritable(path: string, mode: number): boolean {
	try {
		accessSync(path, constants.W_OK);
		return (mode & 0o222) !== 0;
	} catch {
		return false;
	}
}
