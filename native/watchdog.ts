import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import type { Tree } from "./process-tree.js";

// `tail` ends when Pi's end of the pipe closes, which the system sees to however Pi dies.
const SCRIPT = 'trees=$(tail -n 1); [ "$trees" = "[]" ] || exec "$0" "$1" "$trees"';

export interface Watchdog {
	/** Replaces the list of what to end if Pi dies. */
	guard(trees: Tree[]): void;
	dismiss(): void;
}

/** An idle shell that runs `reaper` if Pi ends without ending its runs, as it does on SIGKILL. */
export function startWatchdog(reaper: string): Watchdog {
	const child = spawn("/bin/sh", ["-c", SCRIPT, process.execPath, reaper], {
		cwd: "/",
		detached: true,
		// BUN_BE_BUN makes Pi's compiled binary run a script.
		env: { ...process.env, BUN_BE_BUN: "1", NODE_OPTIONS: "" },
		stdio: ["pipe", "ignore", "ignore"],
	});
	// Without its watchdog a session still ends its own runs.
	child.on("error", () => {}).unref();
	// In the compiled binary the pipe has no unref, and needs none.
	(child.stdin as Socket).on("error", () => {}).unref?.();
	return {
		guard: (trees) => void child.stdin.write(`${JSON.stringify(trees)}\n`),
		dismiss: () => void child.stdin.end("[]\n"),
	};
}
