import { formatCost, formatDuration, oneLine } from "../../session/figures.ts";
import { describeSelection } from "../../session/notices.ts";
import { type Calendar, type Event, isOpen, type Occurrence, type Timing } from "./events.ts";
import { describeTiming, formatTime, localZone } from "./schedule.ts";

/** In the event's zone, which it names unless that is the machine's. */
function zonedTime(time: number, { timezone }: Timing): string {
	return `${formatTime(time, timezone)}${timezone === localZone() ? "" : ` ${timezone}`}`;
}

/** Open events by their next time, then the ended ones, the newest first. */
export function agenda(events: Event[]): Event[] {
	const time = ({ state, next }: Event): number => (state === "active" ? (next ?? 0) : Number.MAX_SAFE_INTEGER);
	return [
		...events.filter(isOpen).sort((a, b) => time(a) - time(b)),
		...events.filter((event) => !isOpen(event)).reverse(),
	];
}

export function eventRow({ id, name, state, next, timing }: Event): string {
	const when = state === "active" && next !== null ? zonedTime(next, timing) : state;
	return `${id}  ${when.padEnd(16)}  ${name} (${describeTiming(timing)})`;
}

/** All that decides what an event does. */
export function eventDetails(event: Event): string {
	const { folder, selection, model, workflow, action, input, prompt, key, timeoutMinutes } = event;
	return [
		eventRow(event),
		`In ${folder}`,
		`With ${[describeSelection(selection), model, timeoutMinutes && `${timeoutMinutes} minutes at most`].filter(Boolean).join(" · ")}`,
		key && `Managed by an extension, as ${key}`,
		workflow && `Workflow: ${workflow}`,
		action && `Action: ${action} ${JSON.stringify(input) ?? ""}`,
		prompt && `Prompt: ${prompt}`,
	]
		.filter(Boolean)
		.join("\n");
}

export function occurrenceRow({ timing }: Event, { at, status, ms, cost, note }: Occurrence): string {
	return [
		zonedTime(at, timing),
		status,
		ms !== undefined && formatDuration(ms),
		cost && formatCost(cost),
		oneLine(note, 120),
	]
		.filter(Boolean)
		.join("  ");
}

/** An event with its latest occurrences, and the whole of what the last run said. */
export function eventHistory(calendar: Calendar, event: Event, count: number): string {
	const history = calendar.history(event);
	const last = history.findLast(({ status }) => status !== "skipped");
	const rows = history.slice(-count).map((occurrence) => occurrenceRow(event, occurrence));
	const said = last && oneLine(last.note, 120) !== last.note ? ["", last.note] : [];
	return [
		eventDetails(event),
		"",
		rows.join("\n") || "It has not run.",
		...said,
		...(last?.file ? [`Transcript: ${calendar.path(event, last.file)}`] : []),
	].join("\n");
}
