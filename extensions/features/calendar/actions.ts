import type { EventFields } from "../../api.ts";
import { findPlaces } from "../../config/places.ts";
import { approves } from "../../session/approval.ts";
import type { Parent } from "../../session/children/anchor.ts";
import { oneLine } from "../../session/figures.ts";
import { required } from "../../session/parameters.ts";
import { holderOf } from "../../session/store/lock.ts";
import { changeState, draft, save } from "./editing.ts";
import { findEvent, isOpen } from "./events.ts";
import type { Action } from "./index.ts";
import { formatTime, localZone } from "./schedule.ts";
import type { Scheduler } from "./scheduler.ts";
import { agenda, eventDetails, eventHistory, eventRow, occurrenceRow } from "./view.ts";

export interface Request {
	action: Action;
	id?: string;
	fields: EventFields;
	by: "user" | "model";
	signal?: AbortSignal;
}

const MAX_ROWS = 50;

export async function act(
	parent: Parent,
	scheduler: Scheduler,
	{ action, id, fields, by, signal }: Request,
): Promise<string> {
	const { calendar } = scheduler;
	const { events } = calendar.events.read();
	const confirm = async (question: string, subject: string): Promise<void> => {
		if (by === "user" || (await approves(parent.ctx, question, subject, { signal }))) return;
		throw new Error(
			parent.ctx.hasUI
				? "The user declined. Nothing was changed."
				: "This needs the user's yes, and nobody can be asked here. The user can run po calendar.",
		);
	};
	if (action === "list") {
		const rows = agenda(events.filter(isOpen)).map(eventRow);
		const shown =
			by === "model" && rows.length > MAX_ROWS
				? [...rows.slice(0, MAX_ROWS), `${rows.length - MAX_ROWS} more`]
				: rows;
		return `${shown.join("\n") || "There are no open events."}\nIt is ${formatTime(Date.now(), localZone())} in ${localZone()}.`;
	}
	if (action === "history" && !id) {
		const all = events.flatMap((event) => calendar.history(event).map((occurrence) => ({ event, occurrence })));
		const latest = all.sort((a, b) => a.occurrence.at - b.occurrence.at).slice(-MAX_ROWS);
		return (
			latest
				.map(
					({ event, occurrence }) =>
						`${event.id}  ${oneLine(event.name, 20)}  ${occurrenceRow(event, occurrence)}`,
				)
				.join("\n") || "No event has run."
		);
	}
	const old = action === "create" ? undefined : findEvent(events, required(id, "an id", action));
	if (!old || action === "edit") {
		if (old?.key)
			throw new Error(
				`An extension manages ${old.id}, so it cannot be edited. It can be paused, resumed, run and cancelled.`,
			);
		if (old?.state === "cancelled") throw new Error(`The event ${old.id} is cancelled. Resume it first.`);
		const event = await draft(parent, scheduler, fields, old);
		await confirm(`${old ? "Change" : "Schedule"} this event? It runs without you.`, eventDetails(event));
		await save(scheduler, event, old);
		const isLent =
			event.trusted && !(await parent.session.trust.unattended(event.folder, findPlaces(event.folder), false));
		return `${eventDetails(event)}${isLent ? "\nThe event needs its folder to be trusted, and no such decision is saved. /po trust there saves one." : ""}`;
	}
	if (action === "history") return eventHistory(calendar, old, MAX_ROWS);
	if (action === "resume" || action === "run")
		await confirm(`${action === "run" ? "Run" : "Resume"} this event?`, eventDetails(old));
	if (action !== "run") {
		const row = eventRow(await changeState(scheduler, old.id, action as "pause"));
		const holder = action === "cancel" && holderOf(calendar.path(old, "run.lock"));
		return holder ? `${row}\nThe run that process ${holder} has begun goes on.` : row;
	}
	const done = scheduler.run(old, Date.now());
	if (parent.ctx.hasUI) return `Started ${old.id}. Its history will have the outcome.`;
	const [, occurrence] = await done;
	if (occurrence.status !== "completed") process.exitCode = 1;
	return `${old.id}  ${occurrence.status}\n${occurrence.note}`.trim();
}
