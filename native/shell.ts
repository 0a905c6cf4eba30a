import { once } from "node:events";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";

export interface Launch {
	file: string;
	args: string[];
	cwd: string;
	env: NodeJS.ProcessEnv;
	onData(chunk: Buffer): void;
}

export interface Child {
	/** Leads a process group of its own. */
	pid: number;
	/** The exit code, as a shell would give it, once the output so far has been passed on. */
	exited: Promise<number>;
	/** No more output can come. A daemon may put this off for long after `exited`. */
	closed: Promise<unknown>;
}

/** How long output may trail the shell's exit before the rest is taken for a daemon's. */
const DRAIN_MS = 150;

export async function spawnPiped({ file, args, cwd, env, onData }: Launch): Promise<Child> {
	const options = {
		cwd,
		env,
		extendEnv: false,
		stdin: "ignore",
		buffer: false,
		detached: true,
		reject: false,
	} as const;
	const subprocess = execa(file, args, options);
	const { pid, stdout, stderr, nodeChildProcess: child } = subprocess;
	if (pid === undefined) throw new Error((await subprocess).originalMessage);
	stdout.on("data", onData);
	stderr.on("data", onData);
	const closed = once(child, "close").catch(() => {});
	const exited = once(child, "exit").then(async ([code, signal]) => {
		// A timer can fire before input that is already waiting, so one more turn of the loop follows it.
		await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false }).then(() => nextTurn())]);
		// A daemon that holds the pipes must not keep Pi from exiting.
		for (const pipe of [child.stdout, child.stderr]) (pipe as Socket).unref();
		return code ?? 128 + constants.signals[signal as NodeJS.Signals];
	});
	return { pid, exited, closed };
}
