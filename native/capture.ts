import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { onExit } from "signal-exit";
import { reaches } from "./process-tree.js";
import { drained } from "./shell-exit.ts";

export interface Capture {
	file: string;
	args: string[];
	cwd: string;
	env: NodeJS.ProcessEnv;
	input?: string;
	timeoutSeconds: number;
	signal?: AbortSignal;
}

export interface Captured {
	code: number;
	stdout: string;
	stderr: string;
}

const MAX_OUTPUT_MIB = 4;

/**
 * Runs a program that is not Po's to its end, away from the terminal. If it takes too long, prints too much or is
 * aborted, its process group is killed and the error completes the sentence "It …".
 */
export function capture({ file, args, cwd, env, input, timeoutSeconds, signal }: Capture): Promise<Captured> {
	return new Promise((resolve, reject) => {
		if (signal?.aborted) throw new Error("was interrupted");
		// A first-level bash whose input is a socket, as Node's pipes are, takes itself for a remote login and reads ~/.bashrc.
		const SHLVL = String(Math.max(1, Number(env.SHLVL) || 0));
		const child = spawn(file, args, {
			cwd,
			env: { ...env, SHLVL },
			detached: process.platform !== "win32",
			windowsHide: true,
		});
		const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
		let bytes = 0;
		const kill = (): void => {
			// Until the child is reaped, its ID cannot be anyone else's.
			const isOurs = child.pid !== undefined && child.exitCode === null && child.signalCode === null;
			if (isOurs && !reaches(-Number(child.pid), "SIGKILL")) child.kill("SIGKILL");
		};
		const release = (): void => {
			clearTimeout(timer);
			signal?.removeEventListener("abort", interrupt);
			forgetExit();
		};
		const refuse = (reason: string): void => {
			kill();
			release();
			for (const pipe of [child.stdout, child.stderr]) pipe.destroy();
			reject(new Error(reason));
		};
		const interrupt = (): void => refuse("was interrupted");
		const timer = setTimeout(refuse, timeoutSeconds * 1000, `timed out after ${timeoutSeconds} seconds`);
		signal?.addEventListener("abort", interrupt);
		const forgetExit = onExit(kill);
		for (const name of ["stdout", "stderr"] as const) {
			child[name].on("data", (chunk: Buffer) => {
				bytes += chunk.length;
				if (bytes > MAX_OUTPUT_MIB * 2 ** 20) refuse(`printed more than ${MAX_OUTPUT_MIB} MiB`);
				else output[name].push(chunk);
			});
		}
		(child.stdin as Socket).on("error", () => {}).end(input ?? "");
		drained(child).then(
			(code) => {
				release();
				resolve({
					code,
					stdout: Buffer.concat(output.stdout).toString(),
					stderr: Buffer.concat(output.stderr).toString(),
				});
			},
			(error: NodeJS.ErrnoException) => refuse(`could not start ${file} (${error.code})`),
		);
	});
}
