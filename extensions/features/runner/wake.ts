import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Session } from "../../session/session.ts";
import { subscription } from "../../session/subscription.ts";
import type { Run } from "./run.ts";
import type { Supervisor } from "./supervisor.ts";

export const NOTICE_TYPE = "po-run";

type Notice = { customType: string; content: string; display: true };

/** Runs that end within this time of each other share one wake-up. It is also how often a busy Pi is asked again. */
const GATHER_MS = 100;

/**
 * Tells the model of each background run's end, once, and keeps the footer's count. A notice is not queued ahead,
 * because a tool call of the running turn may yet tell the same.
 */
export function reportRuns(session: Session, ctx: ExtensionContext, supervisor: Supervisor): void {
	const { pi } = session;
	let timer: NodeJS.Timeout | undefined;
	let footer: string | undefined;
	let attached = true;
	const untold = (): Run[] =>
		supervisor.list().filter((run) => run.background && run.exit && !run.reported && !run.watchers);

	/** Takes the news of the untold runs, which must then reach the session. */
	const takeNotice = async (): Promise<{ message: Notice; wakes: boolean } | undefined> => {
		if (untold().length === 0) return undefined;
		const { ending } = await import("./runs.ts");
		const runs = attached ? untold() : [];
		for (const run of runs) run.reported = true;
		const content = (await Promise.all(runs.map(ending))).join("\n\n");
		// A user who stopped a run has not asked for more work.
		const wakes = session.mayWake && runs.some(({ stopReason }) => stopReason !== "stopped by the user");
		return attached && content ? { message: { customType: NOTICE_TYPE, content, display: true }, wakes } : undefined;
	};
	const tell = async (mayWake: boolean): Promise<void> => {
		const notice = await takeNotice();
		if (notice) pi.sendMessage(notice.message, { triggerTurn: mayWake && notice.wakes });
	};
	// As an entry, since Esc empties the queue that a message would wait in.
	const tellAtTurnEnd = subscription(() =>
		pi.on("turn_end", async (event) => {
			const notice = await takeNotice();
			tellAtTurnEnd(untold().length > 0);
			if (!notice) return undefined;
			return {
				entries: [...event.entries, { type: "custom_message", ...notice.message }],
				continue: event.continue || (notice.wakes && event.outcome === "completed"),
			};
		}),
	);
	const onChange = (): void => {
		tellAtTurnEnd(untold().length > 0);
		const count = supervisor.list().filter((run) => run.isAlive && (run.background || run.exit)).length;
		const text = count > 0 ? `${count} running (/runs)` : undefined;
		if (text !== footer)
			ctx.ui.setStatus("po-runs", text && ctx.mode === "tui" ? ctx.ui.theme.fg("accent", `· ${text}`) : text);
		footer = text;
		// Headless, an idle Pi is about to exit or to send its next prompt.
		if (timer || untold().length === 0 || !ctx.hasUI) return;
		timer = setTimeout(() => {
			timer = undefined;
			if (ctx.isIdle()) void tell(true);
			else onChange();
		}, GATHER_MS).unref();
	};

	supervisor.on("change", onChange);
	onChange();
	pi.on("agent_settled", ({ aborted }) => (aborted ? tell(false) : undefined));
	pi.on("session_shutdown", () => {
		attached = false;
		clearTimeout(timer);
		supervisor.off("change", onChange);
	});
}
