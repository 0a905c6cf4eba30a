import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";

// `read` returns when Pi's end of the pipe closes, which the system sees to however Pi dies.
const SCRIPT = '(read _ <&3; kill -s KILL 0) </dev/null >/dev/null 2>&1 & exec "$@" 3<&-';
const KEPT_CHARACTERS = 2000;

export interface Tethered {
	child: ChildProcessWithoutNullStreams;
	/** Resolves when it has ended: to nothing if that went well or `stop` did it, and else to its last words. */
	ended: Promise<string | undefined>;
	stop(): void;
}

/** Starts a program whose process group ends with it, and with Pi. */
export function spawnTethered(file: string, args: string[], env: NodeJS.ProcessEnv = {}): Tethered {
	const child = spawn("/bin/sh", ["-c", SCRIPT, "sh", file, ...args], {
		detached: true,
		// BUN_BE_BUN makes Pi's compiled binary run a script.
		env: { ...env, ...process.env, BUN_BE_BUN: "1" },
		stdio: ["pipe", "pipe", "pipe", "pipe"],
	}) as ChildProcessWithoutNullStreams;
	let said = "";
	let isStopped = false;
	const release = (): void => void child.stdio[3]?.destroy();
	child.stdin.on("error", () => {});
	child.stderr.setEncoding("utf8").on("data", (text: string) => {
		said = (said + text).slice(-KEPT_CHARACTERS);
	});
	child.on("exit", release);
	const ended = once(child, "close").then(
		([code, signal]) =>
			code === 0 || isStopped ? undefined : said.trim().split("\n").at(-1) || `It ended with ${code ?? signal}.`,
		(error: Error) => error.message,
	);
	return {
		child,
		ended,
		stop() {
			isStopped = true;
			release();
		},
	};
}
