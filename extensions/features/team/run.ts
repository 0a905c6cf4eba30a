import type { SessionManager } from "@earendil-works/pi-coding-agent";
import { Line } from "../../session/children/line.ts";
import { EntryKind } from "../../session/entries.ts";
import type { Delegated, Delegation } from "../../session/features.ts";

export interface RunRecord extends Delegated {
	/** The agent's name. */
	name: string;
	request: Delegation;
	/** The process that runs it. */
	owner: string;
	startedAt: number;
	endedAt?: number;
	model: string;
	tokens: number;
	cost: number;
	/** Its session file. */
	file?: string;
	/** Where its worktree is, and why that was kept. */
	kept?: string;
	/** Whether the parent's model has had the result. */
	told: boolean;
}

/** Each entry holds what has changed in a run. */
export const runEntry = new EntryKind<Partial<RunRecord> & { id: string }>("po-subagent", 1);

export class Run {
	readonly record: RunRecord;
	readonly line: Line;
	/** Set from when this process takes the run on. */
	controller: AbortController | undefined;
	done: Promise<void> = Promise.resolve();
	/** Kept after the end only if it has no file. */
	transcript: SessionManager | undefined;

	constructor(record: RunRecord) {
		this.record = record;
		this.line = new Line(record.id);
	}

	get id(): string {
		return this.record.id;
	}

	get isOpen(): boolean {
		return this.record.status === "queued" || this.record.status === "running";
	}

	get isLive(): boolean {
		return this.isOpen && this.controller !== undefined;
	}
}
