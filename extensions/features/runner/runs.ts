import { oneLine } from "../../session/figures.ts";
import { screenResult, sendInput } from "./interact.ts";
import { filteredOutput, type Limits, leftoverNote, paragraphs, RESULT_LIMITS, tailOf } from "./output.ts";
import { plain } from "./plain.ts";
import { toRecord } from "./records.ts";
import type { Run } from "./run.ts";
import type { RunsInput } from "./schemas.ts";
import { query, wait } from "./search.ts";
import { listRow, stateOf } from "./status.ts";
import type { Supervisor } from "./supervisor.ts";

const ENDING_LIMITS: Limits = { maxLines: 40, maxBytes: 4000 };

export async function runAction(
	supervisor: Supervisor,
	input: RunsInput,
	signal: AbortSignal | undefined,
): Promise<string> {
	if (input.action === "list") {
		const runs = supervisor.list().filter(({ background, exit }) => background || exit);
		return runs.map((run) => listRow(toRecord(run))).join("\n") || "There are no runs.";
	}
	const run = supervisor.find(input.id || onlyRun(supervisor));
	// This call will tell of an end that comes meanwhile, so no wake-up may.
	run.watchers++;
	try {
		let note: string | undefined;
		if (input.action === "stop") await run.stop("stopped");
		if (input.action === "input") await sendInput(run, input, signal);
		if (input.action === "wait") note = await wait(run, input, signal);
		const isQuery = input.action === "logs" && (input.pattern || input.offset || input.limit);
		const record = toRecord(run);
		if (!isQuery) run.reported ||= record.exit !== undefined;
		const limits = input.action === "stop" ? ENDING_LIMITS : RESULT_LIMITS;
		const body = isQuery ? query(run, input) : await news(run, limits, { filter: input.action === "wait" });
		return paragraphs(body, note, leftoverNote(run), `[Run ${run.id}: ${stateOf(record)}]`);
	} finally {
		run.watchers--;
		if (run.exit && !run.reported) supervisor.emit("change");
	}
}

/** The message that tells the model of a run's end. */
export async function ending(run: Run): Promise<string> {
	const record = toRecord(run);
	run.cursor.seen = 0;
	const tail = await news(run, ENDING_LIMITS, { filter: true });
	return paragraphs(
		`Background run ${run.id} ${stateOf(record)}: ${oneLine(record.command)}`,
		tail,
		leftoverNote(run),
	);
}

function onlyRun(supervisor: Supervisor): string {
	const [run, ...others] = supervisor.list();
	if (others.length > 0) throw new Error("Give the run's id. The action list shows them.");
	return run?.id ?? "";
}

/** What the model has not seen: the screen of an interactive run, or else the new output. */
async function news(run: Run, limits: Limits, { filter }: { filter: boolean }): Promise<string> {
	await run.terminal?.flush();
	const filtered = filter && run.exit && !run.terminal ? await filteredOutput(run, limits) : undefined;
	const { seen } = run.cursor;
	run.cursor.seen = run.log.size;
	if (run.terminal) return screenResult(run);
	if (seen === run.log.size) return seen === 0 ? "(no output)" : "(no new output)";
	return filtered ?? tailOf(run.log, seen, limits, plain).trimEnd();
}
