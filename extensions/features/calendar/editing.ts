import { rmSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { EventFields } from "../../api.ts";
import { unknownName } from "../../config/names.ts";
import { findPlaces, resolvePath, samePath } from "../../config/places.ts";
import { resolveLoadout } from "../../selection/loadout.ts";
import { parseOptional, toChoice } from "../../selection/selection.ts";
import type { Parent } from "../../session/children/anchor.ts";
import { chooseModels } from "../../session/children/model-policy.ts";
import { oneLine } from "../../session/figures.ts";
import { readHost } from "../../session/host.ts";
import { newId } from "../../session/ids.ts";
import { modelName } from "../../session/models.ts";
import { type Event, findEvent, isOpen } from "./events.ts";
import { nextAfter, parseTiming, zoneOf } from "./schedule.ts";
import type { Scheduler } from "./scheduler.ts";
import { stageIn } from "./stage.ts";

const MAX_OPEN_EVENTS = 10_000;
const MAX_ENDED_EVENTS = 1000;
const MAX_TEXT_CHARACTERS = 30_000;

/** A new event, or `old` with changes, checked as far as can be before it runs. */
export async function draft(parent: Parent, { anchor }: Scheduler, fields: EventFields, old?: Event): Promise<Event> {
	const { session, ctx } = parent;
	const now = Date.now();
	const folder = fields.folder ? resolvePath(ctx.cwd, fields.folder) : (old?.folder ?? ctx.cwd);
	const stage = await stageIn(parent, anchor, folder);
	const { config } = stage.sources;
	if (session.error) throw session.error;

	const timezone = fields.timezone ?? old?.timing.timezone;
	const timing =
		old && !(fields.at || fields.every || fields.cron)
			? { ...old.timing, timezone: zoneOf(timezone) }
			: parseTiming({ ...fields, timezone }, now);
	const isOwnFolder = samePath(config.places.repository, findPlaces(ctx.cwd).repository);
	const base = old
		? toChoice(old.selection, `event ${old.id}`)
		: isOwnFolder
			? session.loadout.choice
			: config.defaults;
	const choice = {
		...base,
		...(fields.majorMode && { majorMode: { value: fields.majorMode, source: "majorMode" } }),
		...(fields.domains && {
			domains: { value: fields.domains.filter((name) => name !== "none"), source: "domains" },
		}),
		...(fields.profile && { profile: { value: parseOptional(fields.profile), source: "profile" } }),
	};
	const { selection } = resolveLoadout({ ...stage.sources, host: readHost(session, ctx) }, choice);

	const { prompt = old?.prompt, timeoutMinutes = old?.timeoutMinutes, input = old?.input } = fields;
	const { workflow, action } = fields.workflow || fields.action ? fields : (old ?? {});
	if (workflow && action) throw new Error("An event runs a workflow or an action, not both.");
	if (!workflow && !action && !prompt?.trim()) throw new Error("Give a prompt, a workflow or an action.");
	if (JSON.stringify([prompt, input]).length > MAX_TEXT_CHARACTERS)
		throw new Error(`An event's prompt and input have at most ${MAX_TEXT_CHARACTERS} characters.`);
	if (timeoutMinutes !== undefined && !(timeoutMinutes > 0 && timeoutMinutes <= 10_080))
		throw new Error("The timeout is a number of minutes above 0, up to 10080.");
	if (action && isOwnFolder && !session.actions.has(action))
		throw new Error(unknownName("action", action, session.actions.keys()));
	const usual = ctx.model && ctx.modelRegistry.hasConfiguredAuth(ctx.model) ? ctx.model : undefined;
	const chosen = fields.model ? chooseModels(parent, { model: fields.model })[0]?.model : old ? undefined : usual;
	const model = chosen ? modelName(chosen) : old?.model;
	const file =
		workflow &&
		(await (
			await session.features.require(session, ctx, "workflow")
		).workflows?.check(ctx, { ...stage, choice, model }, workflow, prompt ?? ""));

	const next = old && isDeepStrictEqual(old.timing, timing) ? old.next : nextAfter(timing, now);
	return {
		...{ id: old?.id ?? newId(), name: oneLine(fields.name ?? old?.name ?? workflow ?? action ?? prompt ?? "", 60) },
		state: old?.state === "paused" ? "paused" : next === null ? "done" : "active",
		...{
			timing,
			next,
			prompt,
			workflow: file,
			action,
			input,
			folder,
			trusted: config.trusted || (old?.folder === folder && old.trusted),
			selection,
			model,
			timeoutMinutes,
			key: old?.key,
		},
	};
}

/** Stores a draft. One that was made from `old` is refused if the event has been changed since. */
export function save({ calendar }: Scheduler, event: Event, old?: Event): Promise<void> {
	const essence = ({ next: _next, ...rest }: Event): string => JSON.stringify(rest);
	return calendar.events.update((data) => {
		const index = data.events.findIndex(({ id, key }) =>
			old ? id === old.id : key !== undefined && key === event.key,
		);
		const current = data.events[index];
		if (old && (!current || essence(current) !== essence(old)))
			throw new Error(`The event ${old.id} has changed meanwhile. Try again.`);
		// An occurrence that was taken meanwhile must not come back.
		if (old && current)
			data.events[index] = isDeepStrictEqual(current.timing, event.timing)
				? { ...event, next: current.next }
				: event;
		if (current) return;
		if (data.events.filter(isOpen).length >= MAX_OPEN_EVENTS)
			throw new Error(`The calendar holds at most ${MAX_OPEN_EVENTS} open events.`);
		while (data.events.some(({ id }) => id === event.id)) event.id = newId();
		const forgotten = new Set(
			data.events.filter((other) => !isOpen(other) && !other.key).slice(0, -MAX_ENDED_EVENTS),
		);
		for (const ended of forgotten) rmSync(calendar.path(ended), { recursive: true, force: true });
		data.events = [...data.events.filter((other) => !forgotten.has(other)), event];
	});
}

export async function changeState(
	scheduler: Scheduler,
	id: string,
	action: "pause" | "resume" | "cancel",
): Promise<Event> {
	const changed = await scheduler.calendar.events.update(({ events }) => {
		const event = findEvent(events, id);
		if (action === "cancel") return Object.assign(event, { state: "cancelled", next: null });
		if (!isOpen(event) && !(action === "resume" && event.state === "cancelled"))
			throw new Error(`The event ${event.id} is ${event.state}.`);
		if (action === "pause") return Object.assign(event, { state: "paused" });
		const next = event.state === "active" ? event.next : nextAfter(event.timing, Date.now());
		if (next === null) throw new Error(`The time of ${event.id} has passed. Edit it, or run it now.`);
		return Object.assign(event, { state: "active", next });
	});
	if (action === "cancel") await scheduler.stop(changed);
	return changed;
}

/** Sets an extension's event up, or removes it. Asked for again, it keeps its turn, and the user's pause or cancellation. */
export async function manage(
	parent: Parent,
	scheduler: Scheduler,
	key: string,
	fields: EventFields | undefined,
): Promise<void> {
	const { calendar } = scheduler;
	const old = calendar.events.read().events.find((event) => event.key === key);
	if (!fields) {
		if (old)
			await calendar.events.update(
				({ events }) =>
					void Object.assign(findEvent(events, old.id), { state: "cancelled", next: null, key: undefined }),
			);
		return;
	}
	const request = JSON.stringify(fields);
	if (old?.state === "cancelled" || old?.request === request) return;
	await save(scheduler, { ...(await draft(parent, scheduler, fields, old)), key, request }, old);
}
