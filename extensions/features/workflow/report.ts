import { readFileSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../config/diagnostic.ts";
import { sectionText } from "../../selection/prompt.ts";
import { readTranscript, transcriptText } from "../../session/children/transcript.ts";
import { formatCost, formatDuration } from "../../session/figures.ts";
import type { RunState, StepRecord } from "./state.ts";

export interface StepRow {
	id: string;
	text: string;
	record: StepRecord | undefined;
	isRunning: boolean;
}

const MARKS = { pending: "·", running: "▸", completed: "✓", failed: "✗" };
const MAX_ROWS_FOR_MODEL = 40;

export function stepLine(job: string, label: string, record: StepRecord | undefined, isLive = true): string {
	const { status = "pending", startedAt = 0, ms = 0, cost = 0, attempts = 0 } = record ?? {};
	const time =
		status === "running"
			? isLive
				? formatDuration(Date.now() - startedAt)
				: "interrupted"
			: status !== "pending" && formatDuration(ms);
	const facts = [time, cost > 0 && formatCost(cost), attempts > 1 && `try ${attempts}`].filter(Boolean);
	return [`${MARKS[status]} ${job} / ${label}`, ...facts].join("  ");
}

export function stepRows(state: RunState): StepRow[] {
	const isLive = state.status === "running";
	return state.header.jobs.flatMap(({ id, needs, steps }) =>
		steps.map(({ key, label }, index) => {
			const record = state.job(id).steps[key];
			const after = index === 0 && needs.length > 0 ? `  ← ${needs.join(", ")}` : "";
			return {
				id: `${id} ${key}`,
				text: stepLine(id, label, record, isLive) + after,
				record,
				isRunning: isLive && record?.status === "running",
			};
		}),
	);
}

export function headline(state: RunState, rows = stepRows(state)): string {
	const { id, name, startedAt, endedAt } = state.header;
	const done = rows.filter(({ record }) => record?.status === "completed").length;
	const cost = rows.reduce((total, { record }) => total + (record?.cost ?? 0), 0);
	const end = state.status === "running" ? Date.now() : endedAt;
	return [
		`Run ${id} of ${name}: ${state.status}`,
		`${done} of ${rows.length} steps`,
		end && formatDuration(end - startedAt),
		formatCost(cost),
	]
		.filter(Boolean)
		.join(" · ");
}

/** How a run stands or ended, and where its files are. */
export function summary(state: RunState, rows: StepRow[] = []): string {
	const { error, id } = state.header;
	const goesOn = ["failed", "stopped", "interrupted"].includes(state.status);
	return [
		headline(state),
		...rows.map(({ text }) => text),
		error,
		`Its files are in ${state.folder}.`,
		goesOn && `To go on from there: workflow resume ${id}`,
	]
		.filter(Boolean)
		.join("\n");
}

export function summaryForModel(state: RunState): string {
	const rows = stepRows(state);
	const shown =
		rows.length > MAX_ROWS_FOR_MODEL
			? rows.filter(({ record }) => record && record.status !== "completed").slice(0, MAX_ROWS_FOR_MODEL)
			: rows;
	const last = state.status === "completed" && rows.findLast(({ record }) => record?.note)?.record?.note;
	return [summary(state, shown), last && `<result>\n${sectionText("result", last)}\n</result>`]
		.filter(Boolean)
		.join("\n");
}

/** What a step that has ended printed or said, and its note. */
export function logOf(state: RunState, { log, note }: Partial<StepRecord> = {}): string {
	const path = log && join(state.folder, log);
	const text =
		path &&
		attempt([], path, () =>
			path.endsWith(".jsonl") ? transcriptText(readTranscript(path)) : readFileSync(path, "utf8"),
		);
	return [text?.trimEnd(), log?.endsWith(".log") ? note?.split("\n", 1)[0] : note].filter(Boolean).join("\n");
}
