import { once } from "node:events";
import { execa } from "execa";
import { drained } from "./shell-exit.ts";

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
	return { pid, exited: drained(child), closed };
}
