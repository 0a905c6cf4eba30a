import { createContext, runInContext } from "node:vm";
import { truncateHead, truncateLine } from "@earendil-works/pi-coding-agent";
import { attempt } from "../../config/diagnostic.ts";
import { countLines } from "./log.ts";
import { paragraphs, RESULT_LIMITS } from "./output.ts";
import { plain } from "./plain.ts";
import type { Run } from "./run.ts";
import type { RunsInput } from "./schemas.ts";

const DEFAULT_WAIT_SECONDS = 300;
const DEFAULT_MATCHES = 100;
const MAX_PATTERN_MS = 2000;
const MAX_RESCANNED_BYTES = 4096;

/** Searches from the last match or input on, so that a line printed before the call counts, and each counts once. */
export async function wait(
	run: Run,
	{ pattern, timeout }: RunsInput,
	signal: AbortSignal | undefined,
): Promise<string | undefined> {
	const find = pattern ? matcher(pattern) : undefined;
	let from = run.cursor.searched;
	let found: string | undefined;
	const isFound = (): boolean => {
		for (const { bytes, end } of find ? run.log.blocks(from) : []) {
			const lines = plainLines(bytes);
			const [index] = find?.(lines, 1) ?? [];
			if (index !== undefined) {
				found = lines[index];
				run.cursor.searched =
					end -
					bytes
						.toString("latin1")
						.split("\n")
						.slice(index + 1)
						.join("\n").length;
				return true;
			}
			// An unfinished line may match once the rest has come.
			from = end - Math.min(bytes.length - bytes.lastIndexOf(10) - 1, MAX_RESCANNED_BYTES);
		}
		return false;
	};
	const seconds = timeout && timeout > 0 ? timeout : DEFAULT_WAIT_SECONDS;
	// The line may yet come from a process that the shell has left behind.
	const isOver = (): boolean => (find ? !run.isAlive : run.exit !== undefined);
	await run.until(isFound, seconds * 1000, signal, isOver);
	if (found !== undefined) return `[Matched: ${truncateLine(found).text}]`;
	if (isOver()) return find && "[The run ended with no match.]";
	return signal?.aborted ? "[The wait was interrupted.]" : `[Gave up waiting after ${seconds}s.]`;
}

/** Numbered lines of the log. A negative `offset` counts from the end, as does a `limit` alone. */
export function query({ log }: Run, { pattern, offset, limit }: RunsInput): string {
	const total = log.countLines();
	const most = Math.min(limit && limit > 0 ? limit : pattern ? DEFAULT_MATCHES : Infinity, RESULT_LIMITS.maxLines);
	const from = offset || (pattern ? 1 : -(limit && limit > 0 ? limit : most));
	const first = from > 0 ? from - 1 : Math.max(0, total + from);
	const find = matcher(pattern ?? "");
	const rows: { number: number; text: string }[] = [];
	let passed = 0;
	for (const { bytes } of log.blocks()) {
		const start = Math.max(first, passed);
		const skipped = start - passed;
		passed += countLines(bytes);
		if (passed <= start) continue;
		const lines = plainLines(bytes).slice(skipped);
		for (const index of find(lines, most + 1 - rows.length)) {
			rows.push({
				number: start + index + 1,
				text: truncateLine(lines[index]?.replaceAll("\n", " ") ?? "", 2000).text,
			});
		}
		if (rows.length > most) break;
	}
	const shown = truncateHead(
		rows
			.slice(0, most)
			.map(({ number, text }) => `${number}: ${text}`)
			.join("\n"),
	);
	const next = rows[shown.outputLines];
	const more = next ? ` More from offset=${next.number}.` : "";
	return paragraphs(shown.content || "(no such lines)", `[The log has ${total} lines.${more} ${log.whereabouts()}]`);
}

/** One text for each line of the log, however often it was redrawn. */
function plainLines(bytes: Buffer): string[] {
	const lines = bytes.toString().replace(/\n$/, "").split("\n");
	return bytes.includes(13) || bytes.includes(27) ? lines.map(plain) : lines;
}

/** Finds the indexes of matching lines. What is no regex is taken as text, and a regex cannot hang Pi. */
function matcher(pattern: string): (lines: string[], most: number) => number[] {
	const [flagged = "", source = pattern] = /^\(\?i\)(.*)/s.exec(pattern) ?? [];
	const regex = attempt([], pattern, () => new RegExp(source, flagged ? "im" : "m"));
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
