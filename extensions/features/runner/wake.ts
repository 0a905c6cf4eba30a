import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { deliverNews } from "../../session/news.ts";
import { footerNote } from "../../session/output.ts";
import type { Session } from "../../session/session.ts";
import type { Run } from "./run.ts";
import type { Supervisor } from "./supervisor.ts";

export const NOTICE_TYPE = "po-run";

/** Tells the model of each background run's end, and keeps the footer's count. */
export function reportRuns(session: Session, ctx: ExtensionContext, supervisor: Supervisor): void {
	const untold = (): Run[] =>
		supervisor.list().filter((run) => run.background && run.exit && !run.reported && !run.watchers);
	const deliver = deliverNews(session, ctx, {
		type: NOTICE_TYPE,
		hasNews: () => untold().length > 0,
		async take() {
			const { ending } = await import("./runs.ts");
			const runs = untold();
			for (const run of runs) run.reported = true;
			const content = (await Promise.all(runs.map(ending))).join("\n\n");
			// A user who stopped a run has not asked for more work.
			const wakes = runs.some(({ stopReason }) => stopReason !== "stopped by the user");
			return content ? { content, wakes } : undefined;
		},
	});
	const showNote = footerNote(ctx, "po-runs");
	const onChange = (): void => {
		deliver();
		const count = supervisor.list().filter((run) => run.isAlive && (run.background || run.exit)).length;
		showNote(count > 0 ? `${count} running (/runs)` : undefined);
	};
	supervisor.on("change", onChange);
	onChange();
	session.pi.on("session_shutdown", () => void supervisor.off("change", onChange));
}
