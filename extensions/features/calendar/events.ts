import { rmSync } from "node:fs";
import { join } from "node:path";
import { type Static, Type } from "typebox";
import { unknownName } from "../../config/names.ts";
import { optional, text } from "../../session/parameters.ts";
import { JsonStore } from "../../session/store/json-store.ts";
import { isAlive } from "../../session/store/owner.ts";
import { selectionSchema } from "../../session/store/selection.ts";

const number = optional(Type.Number());
const timingSchema = Type.Object({ timezone: Type.String(), at: number, everyMs: number, from: number, cron: text });
export type Timing = Static<typeof timingSchema>;

const eventSchema = Type.Object({
	id: Type.String({ pattern: "^\\w+$" }),
	name: Type.String(),
	state: Type.Enum(["active", "paused", "done", "cancelled"]),
	timing: timingSchema,
	/** The first occurrence that no process has taken. */
	next: Type.Union([Type.Number(), Type.Null()]),
	prompt: text,
	/** A file. */
	workflow: text,
	action: text,
	input: optional(Type.Unknown()),
	folder: Type.String(),
	/** Whether the folder was trusted when the event was set up. If so, it runs only while it still is. */
	trusted: Type.Boolean(),
	selection: selectionSchema,
	model: text,
	timeoutMinutes: number,
	/** The key under which an extension manages it. */
	key: text,
	/** What that extension asked for. */
	request: text,
});
export type Event = Static<typeof eventSchema>;

const occurrenceSchema = Type.Object({
	at: Type.Number(),
	status: Type.Enum(["running", "completed", "failed", "skipped", "stopped", "interrupted"]),
	note: Type.String(),
	owner: text,
	ms: number,
	cost: number,
	/** Its session file. */
	file: text,
});
export type Occurrence = Static<typeof occurrenceSchema>;

const eventsSchema = Type.Object({ events: Type.Array(eventSchema) });
const historySchema = Type.Object({ occurrences: Type.Array(occurrenceSchema) });
const MAX_HISTORY = 100;
const MAX_NOTE_CHARACTERS = 4000;

/** The calendar's files. Each event has a history of its own, so that a run never rewrites the others'. */
export class Calendar {
	readonly events: JsonStore<typeof eventsSchema>;
	private readonly folder: string;

	constructor(personal: string) {
		this.folder = join(personal, "calendar");
		this.events = new JsonStore(join(this.folder, "events.json"), 1, eventsSchema, { events: [] });
	}

	/** Of an event's own folder, or of something in it. */
	path({ id }: Event, ...parts: string[]): string {
		return join(this.folder, id, ...parts);
	}

	history(event: Event): Occurrence[] {
		const isOrphan = ({ status, owner = "" }: Occurrence): boolean => status === "running" && !isAlive(owner);
		return this.historyStore(event)
			.read()
			.occurrences.map((item) => (isOrphan(item) ? { ...item, status: "interrupted" } : item));
	}

	/** Adds an occurrence, or replaces the running one of its time. The oldest go, with their transcripts. */
	record(event: Event, given: Occurrence): Promise<void> {
		const occurrence = { ...given, note: given.note.slice(0, MAX_NOTE_CHARACTERS).toWellFormed() };
		return this.historyStore(event).update((history) => {
			const all = [
				...history.occurrences.filter(({ at, status }) => status !== "running" || at !== occurrence.at),
				occurrence,
			].sort((a, b) => a.at - b.at);
			for (const { file } of all.slice(0, -MAX_HISTORY)) if (file) rmSync(this.path(event, file), { force: true });
			history.occurrences = all.slice(-MAX_HISTORY);
		});
	}

	private historyStore(event: Event): JsonStore<typeof historySchema> {
		return new JsonStore(this.path(event, "history.json"), 1, historySchema, { occurrences: [] });
	}
}

export function isOpen({ state }: Event): boolean {
	return state === "active" || state === "paused";
}

export function findEvent(events: Event[], wanted: string): Event {
	const byId = events.filter(({ id }) => id === wanted.trim().toLowerCase());
	const namesakes = events.filter(({ name }) => name === wanted);
	const [named, ...others] = [byId, namesakes.filter(isOpen), namesakes].find(({ length }) => length > 0) ?? [];
	if (named && others.length === 0) return named;
	throw new Error(
		named
			? `Several events are called "${wanted}". Use an ID.`
			: unknownName(
					"event",
					wanted,
					events.map(({ id }) => id),
				),
	);
}
