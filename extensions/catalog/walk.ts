import { readdirSync } from "node:fs";
import { join } from "node:path";
import { attempt, type Diagnostic } from "../config/diagnostic.ts";
import { compareNames } from "../config/names.ts";
import { realPath } from "../config/places.ts";
import { childFolders, isFolder, requireInside } from "./disk.ts";

const MAX_DEPTH = 6;

/**
 * Visits `starts` and the folders below them, each real path once and none outside `boundary`.
 * `visit` returns whether to look below.
 */
export function walk(
	starts: string[],
	boundary: string,
	diagnostics: Diagnostic[],
	visit: (path: string) => boolean,
): void {
	const seen = new Set<string>();
	const step = (path: string, depth: number): void => {
		attempt(diagnostics, path, () => {
			const real = realPath(requireInside(boundary, path));
			if (seen.has(real)) return;
			seen.add(real);
			if (!visit(path) || depth === MAX_DEPTH || !isFolder(path)) return;
			for (const child of childFolders(path)) step(child, depth + 1);
		});
	};
	for (const start of starts) step(start, 0);
}

/** Reads the Markdown files in `paths`, each such a file or a folder with some at any depth. */
export function readMarkdownFiles<T>(
	paths: string[],
	boundary: string,
	diagnostics: Diagnostic[],
	read: (path: string) => T,
): T[] {
	const files = new Set<string>();
	walk(paths, boundary, diagnostics, (path) => {
		const candidates = isFolder(path) ? readdirSync(path).map((name) => join(path, name)) : [path];
		for (const file of candidates) if (file.endsWith(".md")) files.add(file);
		return true;
	});
	return [...files]
		.sort(compareNames)
		.flatMap((file) => attempt(diagnostics, file, () => read(requireInside(boundary, file))) ?? []);
}
