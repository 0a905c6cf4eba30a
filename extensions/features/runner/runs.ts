import { createContext, runInContext } from "node:vm";
import { truncateHead, truncateLine } from "@earendil-works/pi-coding-agent";
import { attempt } from "../../config/diagnostic.ts";
import { screenText, sendInput } from "./interact.ts";
import { filteredOutput, type Limits, leftoverNote, paragraphs, RESULT_LIMITS, tailOf } from "./output.ts";
import { plain } from "./plain.ts";
import { toRecord } from "./records.ts";
import type { Run } from "./run.ts";
import type { RunsInput } from "./schemas.ts";
import { listRow, shortCommand, stateOf } from "./status.ts";
import type { Supervisor } from "./supervisor.ts";

const DEFAULT_WAIT_SECONDS = 300;
const DEFAULT_MATCHES = 100;
const MAX_PATTERN_MS = 2000;
const MAX_RESCANNED_BYTES = 4096;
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
	return paragraphs(`Background run ${run.id} ${stateOf(record)}: ${shortCommand(record)}`, tail, leftoverNote(run));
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
	if (run.terminal) return screenText(run);
	if (seen === run.log.size) return seen === 0 ? "(no output)" : "(no new output)";
	return filtered ?? tailOf(run.log, seen, limits, plain).trimEnd();
}

/** Searches from the last match or input on, so that a line printed before the call counts, and each counts once. */
async function wait(
	run: Run,
	{ pattern, timeout }: RunsInput,
	signal: AbortSignal | undefined,
): Promise<string | undefined> {
	const find = pattern ? matcher(pattern) : undefined;
	let from = run.cursor.searched;
	let found: string | undefined;
	const isFound = (): boolean => {
		if (!find) return false;
		const bytes = run.log.read(from);
		const lines = plain(bytes.toString()).split("\n");
		found = lines[find(lines, 1)[0] ?? -1];
		// An unfinished line may match once the rest has come.
		from = run.log.size - Math.min(bytes.length - bytes.lastIndexOf(10) - 1, MAX_RESCANNED_BYTES);
		return found !== undefined;
	};
	const seconds = timeout && timeout > 0 ? timeout : DEFAULT_WAIT_SECONDS;
	await run.until(isFound, seconds * 1000, signal);
	if (found !== undefined) {
		run.cursor.searched = run.log.size;
		return `[Matched: ${truncateLine(found).text}]`;
	}
	if (run.exit) return find && "[The run ended with no match.]";
	return signal?.aborted ? "[The wait was interrupted.]" : `[Gave up waiting after ${seconds}s.]`;
}

/** Numbered lines of the log. A negative `offset` counts from the end, as does a `limit` alone. */
function query({ log }: Run, { pattern, offset, limit }: RunsInput): string {
	const lines = log.read().toString().replace(/\n$/, "").split("\n");
	const most = limit && limit > 0 ? limit : pattern ? DEFAULT_MATCHES : RESULT_LIMITS.maxLines;
	const from = offset || (pattern ? 1 : -most);
	const first = from > 0 ? from - 1 : Math.max(0, lines.length + from);
	const candidates = lines.slice(first, pattern ? undefined : first + most + 1).map(plain);
	const picked = pattern ? matcher(pattern)(candidates, most + 1) : [...candidates.keys()];
	const rows = picked
		.slice(0, most)
		.map((index) => `${first + index + 1}: ${truncateLine(candidates[index] ?? "", 2000).text}`);
	const shown = truncateHead(rows.join("\n"));
	const next = picked[shown.outputLines];
	const more = next === undefined ? "" : ` More from offset=${first + next + 1}.`;
	return paragraphs(
		shown.content || "(no such lines)",
		`[The log has ${lines.length} lines.${more} ${log.whereabouts()}]`,
	);
}

/** Finds the indexes of matching lines. What is no regex is taken as text, and a regex cannot hang Pi. */
function matcher(pattern: string): (lines: string[], most: number) => number[] {
	const [flagged = "", source = pattern] = /^\(\?i\)(.*)/s.exec(pattern) ?? [];
	const regex = attempt([], pattern, () => new RegExp(source, flagged && "i"));
	const context = createContext({});
	return (lines, most) => {
		context.search = (): number[] => [
			...lines
				.keys()
				.filter((index) => regex?.test(lines[index] ?? "") ?? lines[index]?.includes(pattern))
				.take(most),
		];
		const found = attempt(
			[],
			pattern,
			() => runInContext("search()", context, { timeout: MAX_PATTERN_MS }) as number[],
		);
		if (!found) throw new Error("The pattern takes too long to match. Use a simpler one.");
		return found;
	};
}
