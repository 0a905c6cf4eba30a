import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isFolder, readJson } from "../../catalog/disk.ts";
import { attempt, type Diagnostic } from "../../config/diagnostic.ts";
import { findPlaces, repositoryKey } from "../../config/places.ts";
import { replaceFile } from "../../config/replace-file.ts";
import type { Goal } from "./goal.ts";

const MAX_KEPT = 100;

/** A file for each goal, so that sessions never write the same one. */
export function recordGoal(cwd: string, goal: Goal): void {
	const folder = historyFolder(cwd);
	mkdirSync(folder, { recursive: true, mode: 0o700 });
	replaceFile(join(folder, `${goal.startedAt}-${goal.id}.json`), JSON.stringify({ version: 1, ...goal }), 0o600);
	for (const path of goalFiles(folder).slice(MAX_KEPT)) rmSync(path, { force: true });
}

/** The repository's goals, the newest first. */
export function readHistory(cwd: string, diagnostics: Diagnostic[]): Goal[] {
	return goalFiles(historyFolder(cwd)).flatMap(
		(path) =>
			attempt(diagnostics, path, () => {
				const goal = readJson(path);
				if (goal.version !== 1) throw new Error("This is no goal of version 1.");
				return goal as unknown as Goal;
			}) ?? [],
	);
}

function historyFolder(cwd: string): string {
	const { personal, repository } = findPlaces(cwd);
	return join(personal, "goals", repositoryKey(repository));
}

function goalFiles(folder: string): string[] {
	const names = isFolder(folder) ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
	return names
		.sort()
		.reverse()
		.map((name) => join(folder, name));
}
