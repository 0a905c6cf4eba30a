import { spawn } from "node:child_process";
import { once } from "node:events";
import { rgPath } from "@vscode/ripgrep";

export interface RipgrepLine {
	path: string;
	/** Counted from 0. */
	line: number;
	isMatch: boolean;
	/** Without its ending. Of a very long line, only the start. */
	text: string;
}

export interface RipgrepRun {
	args: string[];
	cwd: string;
	signal: AbortSignal | undefined;
	/** Gets each line, or one of ripgrep's own remarks. Returning false ends the search. */
	take(line: RipgrepLine | string): boolean;
}

// Not --json, which lists every match within a line and has no limit on its length.
const FORMAT = "--no-config --color=never --null --with-filename --no-heading --line-number --no-context-separator";
const LONG_LINES = "--max-columns=4000 --max-columns-preview";

/** Runs the packaged ripgrep. Resolves to its complaints, if it ended by itself and had any. */
export async function ripgrep({ args, cwd, signal, take }: RipgrepRun): Promise<string | undefined> {
	const child = spawn(rgPath, [...`${FORMAT} ${LONG_LINES}`.split(" "), ...args], {
		cwd,
		signal,
		stdio: ["ignore", "pipe", "pipe"],
	});
	let errors = "";
	let pending = "";
	child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
		errors = (errors + chunk).slice(0, 2000);
	});
	child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
		const records = (pending + chunk).split("\n");
		pending = records.pop() ?? "";
		if (records.every((record) => take(parse(record)))) return;
		child.kill();
		child.stdout.destroy();
	});
	const [code] = await once(child, "close");
	return child.killed || code === 0 || code === 1 ? undefined : errors.trim() || `ripgrep ended with ${code}`;
}

function parse(record: string): RipgrepLine | string {
	const [, path, number, mark, text = ""] = /^([^\0]+)\0(\d+)([:-])(.*?)\r?$/s.exec(record) ?? [];
	return path ? { path, line: Number(number) - 1, isMatch: mark === ":", text } : record.replace("\0", ":");
}

export async function checkRipgrep(): Promise<void> {
	await once(spawn(rgPath, ["--version"], { stdio: "ignore" }), "close").catch((error) => {
		throw new Error(`ripgrep does not start: ${error.message}. Reinstall Po with npm's optional dependencies on.`);
	});
}
