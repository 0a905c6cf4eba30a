import { appendFileSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { isFolder } from "../../catalog/disk.ts";
import { attempt } from "../../config/diagnostic.ts";
import { findPlaces } from "../../config/places.ts";
import { MiB } from "../../config/text-file.ts";
import { pruneAfterWrite } from "../../session/prune.ts";

/** Names and numbers, and never a prompt, an argument, a result or an error's text. */
export type LogEvent =
	| { kind: "request"; name: string; ms: number; error: boolean; tokens: number; cost: number; domains: string[] }
	| { kind: "tool"; name: string; ms: number; error: boolean; server?: string }
	| { kind: "skill" | "command"; name: string };

export type LogRecord = LogEvent & { at: number };

const LOG_CAPS = { bytes: 32 * MiB, days: 90 };
const MAX_SESSION_BYTES = 4 * MiB;

export function logFolder(cwd: string): string {
	return join(findPlaces(cwd).personal, "log");
}

/** Each session appends to a file of its own, until that is full. */
export function appendRecords(folder: string, session: string, records: LogRecord[]): void {
	// Each line starts with its break, so one that a crash cut short spoils no other.
	const lines = records.map((record) => `\n${JSON.stringify({ version: 1, ...record })}`).join("");
	// Also if the write fails, since a full disk is when room is needed.
	void pruneAfterWrite(folder, lines.length, LOG_CAPS);
	const path = join(folder, `${session}.jsonl`);
	if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_SESSION_BYTES) return;
	mkdirSync(folder, { recursive: true, mode: 0o700 });
	appendFileSync(path, lines, { mode: 0o600 });
}

/** The records of one session or of all, oldest first. */
export function readRecords(folder: string, only?: string): (LogRecord & { session: string })[] {
	const names = (isFolder(folder) ? readdirSync(folder) : []).filter((name) => name.endsWith(`${only ?? ""}.jsonl`));
	const records = names.flatMap((name) => {
		const lines = attempt([], name, () => readFileSync(join(folder, name), "utf8").split("\n").filter(Boolean)) ?? [];
		return lines.flatMap((line) => {
			const { version, ...record } = attempt([], name, () => JSON.parse(line)) ?? {};
			return version === 1 ? { ...(record as LogRecord), session: basename(name, ".jsonl") } : [];
		});
	});
	return records.sort((a, b) => a.at - b.at);
}

/** A name that does not depend on what else is selected. */
export function usageName({
	name,
	plugin,
	aliases,
}: {
	name: string;
	plugin?: { name: string };
	aliases?: string[];
}): string {
	return plugin ? `${plugin.name}:${aliases?.[0] ?? name}` : (aliases?.[0] ?? name);
}
