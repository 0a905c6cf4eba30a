import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { inert, show } from "../../session/output.ts";
import { browseRuns, viewLines } from "./browser.ts";
import { toRecord } from "./records.ts";
import { listRow } from "./status.ts";
import type { Supervisor } from "./supervisor.ts";

const SHOWN_LINES = 40;

export async function runsCommand(
	supervisor: Supervisor | undefined,
	argument: string,
	ctx: ExtensionContext,
): Promise<void> {
	const [action = "", id = "", ...rest] = argument.split(/\s+/);
	const takesId = action === "logs" || action === "stop";
	if (rest.length > 0 || takesId !== Boolean(id) || !(takesId || ["", "list", "background"].includes(action))) {
		throw new Error("Use /runs, /runs logs ID, /runs stop ID or /runs background.");
	}
	if (!supervisor || supervisor.list().length === 0) return show(ctx, "There are no runs.");
	if (!action && ctx.mode === "tui") return browseRuns(ctx, supervisor);

	const runs = takesId ? [supervisor.find(id)] : supervisor.list();
	const lines: string[] = [];
	for (const run of runs) {
		if (action === "stop") await run.stop("stopped by the user");
		if (action === "background" && !run.exit) run.toBackground();
		if (action === "logs") lines.push(...viewLines(run).slice(-SHOWN_LINES), run.log.whereabouts());
		lines.push(listRow(toRecord(run)));
	}
	await show(ctx, inert(lines.join("\n")));
}
