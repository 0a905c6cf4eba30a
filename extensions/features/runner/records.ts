import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { reaches } from "../../../native/process-tree.js";
import { attempt } from "../../config/diagnostic.ts";
import { replaceFile } from "../../config/replace-file.ts";
import type { Run } from "./run.ts";

/** What is known of a run. `po-runner` reads it from beside the log. */
export interface RunRecord {
	version: 1;
	id: string;
	command: string;
	cwd: string;
	interactive: boolean;
	startedAt: number;
	exit?: Run["exit"];
	stopReason?: Run["stopReason"];
	leftovers: Run["leftovers"];
	/** The Pi that supervises the run, and the socket on which it takes requests. */
	owner?: { pid: number; socket: string };
}

export function runsFolder(personal: string): string {
	return join(personal, "runs");
}

export function toRecord({ spec, terminal, startedAt, exit, stopReason, leftovers }: Run): RunRecord {
	const { id, command, cwd } = spec;
	return { version: 1, id, command, cwd, interactive: Boolean(terminal), startedAt, exit, stopReason, leftovers };
}

/** Only the owner writes a record. If it cannot, the log's own failure has said why. */
export function saveRecord(folder: string, record: RunRecord): void {
	const path = join(folder, `${record.id}.json`);
	attempt([], path, () => replaceFile(path, JSON.stringify(record), 0o600));
}

export function readRecord(folder: string, id: string): RunRecord | undefined {
	const record = attempt([], id, () => JSON.parse(readFileSync(join(folder, `${id}.json`), "utf8")) as RunRecord);
	return record?.version === 1 ? record : undefined;
}

export function readRecords(folder: string): RunRecord[] {
	const names = attempt([], folder, () => readdirSync(folder)) ?? [];
	const records = names.flatMap((name) => (name.endsWith(".json") && readRecord(folder, name.slice(0, -5))) || []);
	return records.sort((a, b) => a.startedAt - b.startedAt);
}

export function isLive({ exit, leftovers, owner }: RunRecord): boolean {
	return (!exit || leftovers.length > 0) && owner !== undefined && reaches(owner.pid, 0);
}
