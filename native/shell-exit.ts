import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";

/** How long output may trail the exit before the rest is taken for a daemon's. */
const DRAIN_MS = 150;

/** The exit code, as a shell would give it, once the output so far has been passed on. */
export async function drained(child: ChildProcess): Promise<number> {
	const closed = once(child, "close").catch(() => {});
	const [code, signal] = await once(child, "exit");
	// A timer can fire before input that is already waiting, so one more turn of the loop follows it.
	await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false }).then(() => nextTurn())]);
	// A daemon that holds the pipes must not keep Pi from exiting.
	for (const pipe of [child.stdout, child.stderr]) (pipe as Socket).unref();
	return code ?? 128 + constants.signals[signal as NodeJS.Signals];
}
