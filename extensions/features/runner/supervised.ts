import type { Supervised } from "../../session/features.ts";
import { plain } from "./plain.ts";
import type { StartOptions, Supervisor } from "./supervisor.ts";

const RECENT_BYTES = 32 * 1024;

/** Runs a command for another feature. The model is told nothing of it. */
export async function supervise(
	supervisor: Supervisor,
	launch: Omit<StartOptions, "timeoutSeconds" | "interactive">,
): Promise<Supervised> {
	const run = await supervisor.start({ ...launch, timeoutSeconds: undefined, interactive: false });
	run.reported = true;
	return {
		async exit(signal) {
			await run.until(() => false, Infinity, signal);
			if (signal.aborted) await run.stop("stopped");
			return run.stopReason ? run.exit?.code || 1 : (run.exit?.code ?? 1);
		},
		isAlive: () => run.isAlive,
		output: () => run.log.read(),
		recent: () => plain(run.log.recent(Math.max(0, run.log.size - RECENT_BYTES)).toString()),
		stop: () => run.stop("stopped"),
	};
}
