import { spawn } from "node:child_process";
import { once } from "node:events";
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
	const child = spawn(file, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"], detached: true, windowsHide: true });
	if (child.pid === undefined) throw (await once(child, "error"))[0];
	child.stdout.on("data", onData);
	child.stderr.on("data", onData);
	return { pid: child.pid, exited: drained(child), closed: once(child, "close").catch(() => {}) };
}
