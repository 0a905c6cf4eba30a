import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { deliverNews } from "../../session/news.ts";
import { footerNote } from "../../session/output.ts";
import type { Session } from "../../session/session.ts";
import type { AnyTool } from "../../session/tools.ts";
import { resultOf, takeNotes } from "./report.ts";
import type { Run } from "./run.ts";
import type { Team } from "./team.ts";

export const NOTICE_TYPE = "po-team";

/** Ties a team to a runtime: results and messages reach the model, and `intercom` is there while it has a use. */
export function connect(session: Session, ctx: ExtensionContext, team: Team, intercom: AnyTool): void {
	const { pi } = session;
	const upward = session.child?.subagent?.line;
	const untold = (): Run[] => team.list().filter(({ isOpen, record }) => !isOpen && !record.told);
	const talking = (): Run[] => team.list().filter(({ line }) => line.inbox.parent.length > 0);

	team.anchor.attach(session, ctx);
	const deliver = deliverNews(session, ctx, {
		type: NOTICE_TYPE,
		hasNews: () => untold().length > 0 || talking().length > 0 || Boolean(upward?.inbox.child.length),
		take() {
			const notes = [
				...(upward ? takeNotes(upward, "child", "parent") : []),
				...talking().flatMap(({ id, line }) => takeNotes(line, "parent", `subagent ${id}`)),
			];
			const ended = untold();
			for (const run of ended) team.update(run, { told: true });
			// Neither a stop nor an earlier session's result is a call for more work.
			const wakes =
				notes.length > 0 || ended.some(({ controller, record }) => controller && record.status !== "stopped");
			return { content: [...notes, ...ended.map(resultOf)].join("\n\n"), wakes };
		},
		isAwaited: () => team.running().length > 0 || Boolean(upward?.open.parent.size),
		onWait() {
			// With no user to bring in, each side would wait for the other until the deadline.
			for (const { line } of team.list()) {
				for (const id of line.open.parent.keys())
					line.reply("parent", id, "No answer will come. Decide for yourself, and say what you assumed.");
			}
		},
	});

	const showNote = footerNote(ctx, "po-team");
	const onChange = (): void => {
		deliver();
		const count = team.running().length;
		showNote(count > 0 ? `/team ${count}` : undefined);
		const active = pi.getActiveTools();
		const isWanted = count > 0 || upward !== undefined;
		if (!session.tools.provides(intercom) || active.includes(intercom.name) === isWanted) return;
		pi.setActiveTools(isWanted ? [...active, intercom.name] : active.filter((name) => name !== intercom.name));
	};
	team.on("change", onChange);
	upward?.on("change", onChange);
	session.events.on("loadout", onChange);
	pi.on("session_shutdown", () => {
		team.off("change", onChange);
		upward?.off("change", onChange);
	});
}
