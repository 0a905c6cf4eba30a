import { encodeKey } from "./keys.ts";
import { paragraphs } from "./output.ts";
import type { Run } from "./run.ts";

const QUIET_MS = 200;
const FIRST_OUTPUT_MS = 1500;
const MAX_SETTLE_MS = 3000;

/** Types `text`, then presses `keys`, and waits for the program's answer. */
export async function sendInput(
	run: Run,
	{ text = "", keys = [] }: { text?: string; keys?: string[] },
	signal?: AbortSignal,
): Promise<void> {
	const { terminal } = run;
	if (!terminal) throw new Error(`Run ${run.id} takes no input. Only one started with interactive: true does.`);
	if (run.exit) throw new Error(`Run ${run.id} has ended.`);
	const presses = keys.map((key) => encodeKey(key, terminal.applicationKeys()));
	const before = run.log.size;
	run.cursor.searched = before;
	for (const data of [text.replace(/\r?\n/g, "\r"), ...presses].filter(Boolean)) {
		terminal.write(data);
		// Without a pause, Escape and the next key would read as one Alt key.
		if (data === "\x1b") await run.until(() => false, 100, signal);
	}
	await settle(run, before, signal);
}

/** Waits for output past `from`, and then for a pause in it. */
export async function settle(run: Run, from: number, signal?: AbortSignal): Promise<void> {
	const deadline = Date.now() + MAX_SETTLE_MS;
	await run.until(() => run.log.size > from, FIRST_OUTPUT_MS, signal);
	for (let size = from; size !== run.log.size && Date.now() < deadline; ) {
		size = run.log.size;
		await run.until(() => false, QUIET_MS, signal);
	}
	await run.terminal?.flush();
}

export function screenText({ terminal }: Run): string {
	return terminal?.screen().lines.join("\n").trimEnd() || "(blank screen)";
}

/** The screen for the model, and where to find what has scrolled off it. */
export function screenResult(run: Run): string {
	return paragraphs(
		screenText(run),
		run.terminal?.screen().scrolled && `[The screen has scrolled. ${run.log.whereabouts()}]`,
	);
}
