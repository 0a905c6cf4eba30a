import { type ExtensionContext, rawKeyHint } from "@earendil-works/pi-coding-agent";
import { decodePrintableKey, matchesKey, parseKey, sliceByColumn } from "@earendil-works/pi-tui";
import { TERMINAL_SIZE, type Terminal } from "../../../native/terminal.ts";
import { attempt } from "../../config/diagnostic.ts";
import { type MonitorRow, monitor } from "../../session/monitor.ts";
import { inertCode } from "../../session/output.ts";
import { screenText } from "./interact.ts";
import { encodeKey } from "./keys.ts";
import { plain } from "./plain.ts";
import { toRecord } from "./records.ts";
import type { Run } from "./run.ts";
import { listRow } from "./status.ts";
import type { Supervisor } from "./supervisor.ts";

const VIEWED_BYTES = 32 * 1024;
const DETACH_KEY = "ctrl+]";

/** A run's screen, or the end of its output. */
export function viewLines(run: Run): string[] {
	const recent = (): string => plain(run.log.recent(Math.max(0, run.log.size - VIEWED_BYTES)).toString()).trimEnd();
	return inertCode(run.terminal ? screenText(run) : recent()).split("\n");
}

/** Lists the runs above a live view of one, which can be stopped or, if it is interactive, typed into. */
export async function browseRuns(ctx: ExtensionContext, supervisor: Supervisor): Promise<void> {
	const { theme } = ctx.ui;
	const seen = new Set<Run>();
	let attached: Run | undefined;
	const detach = (): void => {
		attached?.terminal?.resize(TERMINAL_SIZE.cols, TERMINAL_SIZE.rows);
		attached = undefined;
	};
	const screen = (terminal: Terminal, width: number, height: number): string[] => {
		terminal.resize(width, height);
		const {
			lines,
			cursor: { row, column },
		} = terminal.screen();
		const line = (lines[row] ?? "") + " ".repeat(width);
		const part = (start: number, length: number): string => sliceByColumn(line, start, length);
		return lines.with(row, `${part(0, column)}${theme.inverse(part(column, 1))}${part(column + 1, width).trimEnd()}`);
	};
	const toRow = (run: Run): MonitorRow => {
		const terminal = run === attached ? run.terminal : undefined;
		const attach = (): void => {
			attached = run;
		};
		return {
			id: run.id,
			text: listRow(toRecord(run)),
			isLive: run.isAlive,
			view: (width, height) => (terminal ? screen(terminal, width, height) : viewLines(run)),
			actions: [
				...(run.isAlive ? [{ key: "s", label: "stop", run: () => run.stop("stopped by the user") } as const] : []),
				...(run.terminal && !run.exit ? [{ key: "a", label: "attach", run: attach } as const] : []),
			],
			capture: terminal && {
				hints: [theme.fg("warning", "Attached: your keys go to the run."), rawKeyHint(DETACH_KEY, "detach")],
				input: (data) => (matchesKey(data, DETACH_KEY) ? detach() : terminal.write(asXterm(data, terminal))),
			},
		};
	};
	await monitor(ctx, () => {
		if (attached?.exit) detach();
		// A run that ends inside its call is forgotten at once, and must not vanish from under the cursor.
		for (const run of supervisor.list()) seen.add(run);
		return [...seen].map(toRow);
	});
	detach();
}

/** Pi may have put the user's terminal into a keyboard protocol that the run has not asked for. */
function asXterm(data: string, terminal: Terminal): string {
	if (!data.startsWith("\x1b")) return data;
	if (data.startsWith("\x1b[200~")) return data.slice(6).replace("\x1b[201~", "");
	const key = parseKey(data);
	return (
		decodePrintableKey(data) ?? (key && attempt([], key, () => encodeKey(key, terminal.applicationKeys()))) ?? data
	);
}
