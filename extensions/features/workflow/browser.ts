import { oncePer } from "../../catalog/once.ts";
import type { Parent } from "../../session/children/anchor.ts";
import { type MonitorAction, monitor, textView } from "../../session/monitor.ts";
import { headline, logOf, stepRows, summary } from "./report.ts";
import type { Runs } from "./runs.ts";
import { RunState, type StepRecord } from "./state.ts";

const LIST_ROWS = 24;
const REREAD_MS = 1000;

/** A run's graph above the log of one step. */
export function browse(parent: Parent, runs: Runs, first: RunState): Promise<void> {
	const { id } = first.header;
	let state = first;
	let readAt = Date.now();
	const endedLog = oncePer(
		(record: StepRecord) => JSON.stringify(record),
		(record) => logOf(state, record),
	);
	const resume = async (): Promise<unknown> =>
		runs.start(parent, await runs.stageOf(parent), { folder: state.folder });
	return monitor(
		parent.ctx,
		() => {
			const going = runs.going.get(id)?.run;
			if (going) state = going.state;
			// Another process may be running it.
			else if (Date.now() - readAt > REREAD_MS) [state, readAt] = [new RunState(state.folder), Date.now()];
			const actions: MonitorAction[] = going
				? [{ key: "s", label: "stop", run: () => runs.stop(state) }]
				: ["completed", "running"].includes(state.status)
					? []
					: [{ key: "r", label: "resume", run: resume }];
			const rows = stepRows(state);
			const log = (record: StepRecord | undefined): string =>
				record ? (going?.live.get(record)?.() ?? endedLog(record)) : "It has not started.";
			return [
				{
					id,
					text: headline(state, rows),
					isLive: !rows.some(({ isRunning }) => isRunning),
					view: (width) => textView(summary(state), width),
					actions,
				},
				...rows.map(({ id: key, text, record, isRunning }) => ({
					id: key,
					text,
					isLive: isRunning,
					view: (width: number) => textView(log(record), width),
					actions,
				})),
			];
		},
		{ listRows: LIST_ROWS },
	);
}
