import { Cron } from "croner";
import { once } from "../../catalog/once.ts";
import { errorMessage } from "../../config/diagnostic.ts";
import type { Timing } from "./events.ts";

const UNITS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const MIN_INTERVAL_MS = 30_000;
/** An occurrence that nothing has started within this time is missed. It leaves a tick each minute some slack. */
const GRACE_MS = 120_000;

export interface When {
	at?: string;
	every?: string;
	cron?: string;
	timezone?: string;
}

export function parseTiming({ at, every, cron, timezone: named }: When, now: number): Timing {
	if ([at, every, cron].filter(Boolean).length !== 1) throw new Error("Give exactly one of at, every and cron.");
	const timezone = zoneOf(named);
	if (every) {
		const everyMs = duration(every);
		if (!everyMs || everyMs < MIN_INTERVAL_MS)
			throw new Error(`every is a time of 30s or more, such as 15m, 2h or 1d, unlike "${every}".`);
		return { timezone, everyMs, from: now };
	}
	if (cron && !cron.startsWith("@") && cron.trim().split(/\s+/).length !== 5)
		throw new Error(`cron has five fields: minute, hour, day, month and weekday, unlike "${cron}".`);
	const timing = cron ? { timezone, cron: cron.trim() } : { timezone, at: moment(at ?? "", timezone, now) };
	let next: number | null;
	try {
		next = nextAfter(timing, now);
	} catch (error) {
		throw new Error(`The cron "${cron}" is invalid. ${errorMessage(error)}`);
	}
	if (next === null)
		throw new Error(
			cron
				? `The cron "${cron}" never comes.`
				: `${at} has passed. It is now ${formatTime(now, timezone)} in ${timezone}.`,
		);
	return timing;
}

/** The first occurrence after `time`. */
export function nextAfter({ at, everyMs, from = 0, cron, timezone }: Timing, time: number): number | null {
	if (everyMs) return from + Math.max(1, Math.floor((time - from) / everyMs) + 1) * everyMs;
	if (cron) return new Cron(cron, { timezone }).nextRun(new Date(time))?.getTime() ?? null;
	return at !== undefined && at > time ? at : null;
}

/** Of the occurrences from `next` to `now`, the last if it is recent enough to run. All before it are missed. */
export function dueAt(timing: Timing, next: number, now: number): number | undefined {
	let due: number | undefined;
	for (
		let time = next >= now - GRACE_MS ? next : nextAfter(timing, now - GRACE_MS);
		time !== null && time <= now;
		time = nextAfter(timing, time)
	)
		due = time;
	return due;
}

export function formatTime(time: number, timeZone: string): string {
	// Sweden writes dates as ISO does.
	return new Date(time).toLocaleString("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" });
}

export function describeTiming({ everyMs, cron }: Timing): string {
	if (!everyMs) return cron ? `cron ${cron}` : "once";
	const [unit, size = 1000] = Object.entries(UNITS).findLast(([, ms]) => everyMs % ms === 0) ?? [];
	return `every ${everyMs / size}${unit ?? "s"}`;
}

export const localZone = once(() => zoneOf());

export function zoneOf(timeZone?: string): string {
	try {
		return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
	} catch {
		throw new Error(`Unknown time zone "${timeZone}". Use a name such as Europe/Berlin or UTC.`);
	}
}

function duration(text: string): number | undefined {
	const part =
		/(\d{1,6}(?:\.\d+)?)\s*(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)(?![a-z])\s*/g;
	if (text.trim().replace(part, "")) return undefined;
	return Math.round(
		text
			.matchAll(part)
			.reduce((total, [, count, unit = ""]) => total + Number(count) * (UNITS[unit.charAt(0)] ?? 0), 0),
	);
}

function moment(text: string, timezone: string, now: number): number {
	const delay = duration(text.replace(/^(?:\+|in )/, ""));
	if (delay) return now + delay;
	const [, day, time, seconds = ":00", offset] =
		/^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d)?(?:\.\d+)?(Z|[+-]\d\d:\d\d)?$/.exec(text.trim()) ?? [];
	const local = `${day}T${time}${seconds}`;
	// Date would take 30 February for a day in March.
	if (!day || !new Date(`${local}Z`).toJSON()?.startsWith(local))
		throw new Error(`at is a time such as 2027-03-01T09:00, or a delay such as +10m, unlike "${text}".`);
	return offset ? Date.parse(local + offset) : (new Cron(local, { timezone }).getOnce()?.getTime() ?? 0);
}
