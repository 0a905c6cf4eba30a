import { hash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { readJson } from "../catalog/disk.ts";
import { attempt } from "../config/diagnostic.ts";
import { findPlaces } from "../config/places.ts";
import { replaceFile } from "../config/replace-file.ts";
import type { SelectedServer } from "../selection/servers.ts";

/** What `po doctor --mcp` has measured, so that explain need not start a server. */
export interface ServerCost {
	tools: number;
	/** Of declaring them all. */
	tokens: number;
}

export function recordCost(use: SelectedServer, cwd: string, cost: ServerCost): void {
	const path = recordPath(use, cwd);
	mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
	replaceFile(path, JSON.stringify({ version: 1, ...cost }), 0o600);
}

export function recordedCost(use: SelectedServer, cwd: string): ServerCost | undefined {
	const { version, tools, tokens } = attempt([], "", () => readJson(recordPath(use, cwd))) ?? {};
	return version === 1 && typeof tools === "number" && typeof tokens === "number" ? { tools, tokens } : undefined;
}

/** A server whose definition changes is unknown again. */
function recordPath({ name, server }: SelectedServer, cwd: string): string {
	const key = hash("sha256", JSON.stringify([name, server.file, server.definition]));
	return join(findPlaces(cwd).personal, "mcp-costs", `${key.slice(0, 16)}.json`);
}
