import { attempt, type Diagnostic } from "../config/diagnostic.ts";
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
