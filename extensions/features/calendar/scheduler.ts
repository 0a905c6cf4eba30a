import { statSync } from "node:fs";
import { errorMessage } from "../../config/diagnostic.ts";
import type { BackgroundWork } from "../../session/background.ts";
import { Anchor } from "../../session/children/anchor.ts";
import { Ended, withDeadline } from "../../session/deadline.ts";
import { oneLine } from "../../session/figures.ts";
import { notify } from "../../session/output.ts";
import { Slots } from "../../session/slots.ts";
import { tryLock } from "../../session/store/lock.ts";
import { thisOwner } from "../../session/store/owner.ts";
import type { Calendar, Event, Occurrence } from "./events.ts";

const MAX_CONCURRENT = 8;
const DEFAULT_MINUTES = 60;

/** Takes the occurrences that are due, and runs them. It outlives a reload. */
export class Scheduler implements BackgroundWork {
	readonly anchor = new Anchor();
	readonly calendar: Calendar;
	private readonly slots = new Slots(() => MAX_CONCURRENT);
	private readonly going = new Map<string, { controller: AbortController; done: Promise<unknown> }>();
	private states: { version: string; byId: Map<string, Event["state"]> } | undefined;
	private isEnded = false;

	constructor(calendar: Calendar) {
		this.calendar = calendar;
	}

	/** An event is no part of the conversation, so nothing there waits for it. */
	running(): [] {
		return [];
	}

	/** Resolves, once they are taken, to the runs of the occurrences that this process has won. */
	async tick(): Promise<Promise<[Event, Occurrence]>[]> {
		const isDue = ({ state, next }: Event): boolean => state === "active" && next !== null && next <= Date.now();
		if (this.isEnded || !this.calendar.events.read().events.some(isDue)) return [];
		const { dueAt, nextAfter } = await import("./schedule.ts");
		// Moving `next` under the lock is what gives an occurrence to one process, and never again to any.
		const taken = await this.calendar.events.update(({ events }) =>
			events.filter(isDue).map((event) => {
				const [first, now] = [event.next ?? 0, Date.now()];
				const due = dueAt(event.timing, first, now);
				event.next = nextAfter(event.timing, now);
				if (event.next === null) event.state = "done";
				return { event, first, due };
			}),
		);
		return taken.flatMap(({ event, first, due }) => {
			const isRepeating = event.timing.at === undefined;
			const missed: Occurrence = {
				at: first,
				status: "skipped",
				note: `Missed${isRepeating ? ", with any more until the next entry" : ""}: nothing ran the calendar in time.`,
			};
			return [
				...(due === first ? [] : [this.conclude(event, missed)]),
				...(due === undefined ? [] : [this.run(event, due)]),
			];
		});
	}

	/** Never rejects: a failure is the occurrence's. */
	run(event: Event, at: number): Promise<[Event, Occurrence]> {
		const controller = new AbortController();
		const occurrence: Occurrence = { at, status: "running", note: "", owner: thisOwner() };
		const attempt = async (): Promise<Partial<Occurrence>> => {
			const release = this.isEnded ? undefined : tryLock(this.calendar.path(event, "run.lock"));
			if (!release)
				return { status: "skipped", note: this.isEnded ? "Pi was closing." : "Busy: its last run had not ended." };
			try {
				this.going.set(event.id, { controller, done: promise });
				await this.calendar.record(event, occurrence);
				const { fire } = await import("./fire.ts");
				return await this.slots.run(async () => {
					const state = this.stateOf(event);
					if (state !== event.state && (state === "paused" || state === "cancelled"))
						return { status: "skipped", note: `It was ${state} while it waited its turn.` };
					const startedAt = Date.now();
					const { output, error } = await withDeadline(
						event.timeoutMinutes ?? DEFAULT_MINUTES,
						controller.signal,
						(signal) => fire(this.anchor, this.calendar, event, occurrence, signal),
					);
					return {
						status: error ? "failed" : "completed",
						note: [error, output].filter(Boolean).join("\n"),
						ms: Date.now() - startedAt,
					};
				}, controller.signal);
			} finally {
				this.going.delete(event.id);
				release();
			}
		};
		const { promise, resolve } = Promise.withResolvers<[Event, Occurrence]>();
		resolve(
			attempt()
				.catch((error): Partial<Occurrence> => ({ status: "failed", note: errorMessage(error) }))
				.then((end) => {
					const cutShort = end.status === "failed" &&
						controller.signal.aborted && { status: (controller.signal.reason as Ended).status };
					return this.conclude(event, { ...occurrence, ...end, ...cutShort });
				}),
		);
		return promise;
	}

	/** Ends the event's run, if this process has one. */
	async stop({ id }: Event): Promise<void> {
		const going = this.going.get(id);
		going?.controller.abort(new Ended("stopped", "Its event was cancelled."));
		await going?.done;
	}

	async end(): Promise<void> {
		this.isEnded = true;
		for (const { controller } of this.going.values())
			controller.abort(new Ended("interrupted", "The Pi that ran it was closed."));
		await Promise.all(this.going.values().map(({ done }) => done));
	}

	private stateOf({ id }: Event): Event["state"] | undefined {
		const { events } = this.calendar;
		const { ino, mtimeMs } = statSync(events.path);
		if (this.states?.version !== `${ino} ${mtimeMs}`)
			this.states = {
				version: `${ino} ${mtimeMs}`,
				byId: new Map(events.read().events.map((event) => [event.id, event.state])),
			};
		return this.states.byId.get(id);
	}

	private async conclude(event: Event, occurrence: Occurrence): Promise<[Event, Occurrence]> {
		const trouble = await this.calendar
			.record(event, occurrence)
			.catch((error) => ` Its record was not saved: ${errorMessage(error)}`);
		this.anchor.use(({ ctx }) => {
			// Only the session in the event's folder hears more than that it ran.
			const detail = ctx.cwd === event.folder && occurrence.note ? ` ${oneLine(occurrence.note, 200)}` : "";
			if (trouble || (ctx.hasUI && occurrence.status !== "skipped"))
				notify(
					ctx,
					`The event "${event.name}" ${occurrence.status === "stopped" || occurrence.status === "interrupted" ? "was " : ""}${occurrence.status} (/calendar).${detail}${trouble ?? ""}`,
					occurrence.status === "failed" ? "warning" : "info",
				);
		});
		return [event, occurrence];
	}
}
