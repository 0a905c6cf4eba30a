import { readFileSync, statSync } from "node:fs";

export const MiB = 1024 * 1024;

/** Reads a regular file of bounded size as UTF-8. With `strict`, other bytes are an error and not U+FFFD. */
export function readText(path: string, maxBytes: number, { strict = true } = {}): string {
	const stats = statSync(path);
	if (!stats.isFile()) throw new Error("Expected a file, found a folder or a device.");
	if (stats.size > maxBytes) throw new Error(`The file has ${stats.size} bytes; the limit is ${maxBytes}.`);
	const bytes = readFileSync(path);
	try {
		return new TextDecoder("utf-8", { fatal: strict }).decode(bytes);
	} catch {
		throw new Error("The file is not UTF-8 text. Save it as UTF-8.");
	}
}
