import { DEFAULT_MAX_BYTES, DEFAULT_MAX_LINES, formatSize, truncateTail } from "@earendil-works/pi-coding-agent";
import { MiB } from "../../config/text-file.ts";
import { HEAD_BYTES, type RunLog, TAIL_BYTES } from "./log.ts";
import { FAILURE_LINE } from "./plain.ts";
import { toRecord } from "./records.ts";
import type { Run } from "./run.ts";
import { leftoversOf } from "./status.ts";

export interface Limits {
	maxLines: number;
	maxBytes: number;
}

export const RESULT_LIMITS: Limits = { maxLines: DEFAULT_MAX_LINES, maxBytes: DEFAULT_MAX_BYTES };

/** Below this, a filter's note would cost more than it saves. Above the other, filtering would stall Pi. */
const MIN_FILTERED_BYTES = 500;
const MAX_FILTERED_BYTES = 8 * MiB;

const MAX_RESCUED_BYTES = 10_000;

export function paragraphs(...parts: (string | false | undefined)[]): string {
	return parts.filter(Boolean).join("\n\n");
}

/** The end of the output from `from` on, and a note that names the log if that is not all. */
export function tailOf(log: RunLog, from: number, limits: Limits, tidy = (text: string) => text): string {
	const text = tidy(log.recent(from).toString());
	const tail = truncateTail(text, limits);
	if (!tail.truncated && log.size - from <= TAIL_BYTES) {
		return paragraphs(text, log.failure && `[${log.whereabouts()}]`);
	}
	const total = log.size <= HEAD_BYTES && !log.failure && !tail.lastLinePartial ? log.countLines() : undefined;
	const part = total
		? `lines ${total - tail.outputLines + 1}-${total} of ${total}`
		: `the last ${formatSize(tail.outputBytes)} of ${formatSize(log.size)}`;
	return paragraphs(tail.content, `[Showing ${part}. ${log.whereabouts()}]`);
}

/** An ended run's output without its program's known noise, if that makes it shorter. */
export async function filteredOutput({ spec, log, exit }: Run, limits: Limits): Promise<string | undefined> {
	// With no log, what a filter drops could not be looked up.
	if (log.size < MIN_FILTERED_BYTES || log.size > MAX_FILTERED_BYTES || log.failure) return undefined;
	const filter = (await import("./filters/recognise.ts")).recognise(spec.command, spec.cwd);
	if (!filter) return undefined;
	const raw = log.read().toString();
	const { text, dropped } = (await import("./filters/filter.ts")).applyFilter(filter, raw, exit?.code !== 0);
	const tail = truncateTail(text, limits);
	const cut = tail.truncated ? text.slice(0, -tail.content.length).split("\n") : [];
	const failures = cut.filter((line) => FAILURE_LINE.test(line)).map((line) => line.slice(0, 300));
	const rescued = truncateTail(failures.join("\n"), { maxBytes: Math.min(MAX_RESCUED_BYTES, limits.maxBytes) });
	const notes = [
		dropped > 0 ? `Left out ${dropped} lines of passing tests and progress` : "Left out colour and redraws",
		tail.truncated &&
			`Cut ${cut.length - 1} earlier lines, but for ${rescued.outputLines} of ${failures.length} that look like failures`,
		log.whereabouts(),
	];
	const result = paragraphs(rescued.content, tail.content, `[${notes.filter(Boolean).join(". ")}]`);
	return result.length < raw.length ? result : undefined;
}

export function leftoverNote(run: Run): string | undefined {
	const isHeld = run.exit && !run.isClosed && !run.stopReason;
	if (run.leftovers.length === 0)
		return isHeld ? "[A detached process still holds the output. It will outlive the session.]" : undefined;
	return `[Left running, until the session ends or you stop run ${run.id}: ${leftoversOf(toRecord(run))}]`;
}
