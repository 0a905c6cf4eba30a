import { statSync } from "node:fs";
import { parseArgs } from "node:util";
import { unknownName } from "../../config/names.ts";
import { parseDomains } from "../../selection/selection.ts";
import type { Parent } from "../../session/children/anchor.ts";
import { commandWords } from "../../session/launch.ts";
import { type MonitorAction, type MonitorRow, monitor, textView } from "../../session/monitor.ts";
import { inert, inertCode, show } from "../../session/output.ts";
import { act } from "./actions.ts";
import type { Event } from "./events.ts";
import { ACTIONS, type Action } from "./index.ts";
import type { Scheduler } from "./scheduler.ts";
import { agenda, eventHistory, eventRow, occurrenceRow } from "./view.ts";

const USAGE = `calendar list | history [ID] | tick
calendar create --at TIME | --every 2h | --cron "0 9 * * 1-5"
                --prompt TEXT | --workflow NAME [--prompt TEXT] | --action NAME [--input JSON]
                [--name TEXT] [--timezone ZONE] [--folder DIR] [--timeout MINUTES]
                [--major-mode NAME] [--domains A,B] [--profile NAME] [--model MODEL]
calendar edit ID, with any of those options
calendar pause | resume | run | cancel ID`;
const NAMES = [
	"at",
	"every",
	"cron",
	"prompt",
	"workflow",
	"action",
	"input",
	"name",
	"timezone",
	"folder",
	"timeout",
	"major-mode",
	"domains",
	"profile",
	"model",
] as const;
const OPTIONS = Object.fromEntries(NAMES.map((name) => [name, { type: "string" }])) as Record<
	(typeof NAMES)[number],
	{ type: "string" }
>;
const LIST_ROWS = 12;
const HISTORY_ROWS = 10;

export async function calendarCommand(parent: Parent, scheduler: Scheduler, argument: string): Promise<void> {
	const { ctx } = parent;
	const words = commandWords(argument);
	if (words.includes("--help") || words.includes("-h")) return show(ctx, USAGE);
	const { values, positionals } = parseArgs({ args: words, options: OPTIONS, allowPositionals: true });
	const [action = "list", id, ...rest] = positionals;
	const takesFields = action === "create" || action === "edit";
	if (action !== "tick" && !ACTIONS.some((known) => known === action))
		throw new Error(`${unknownName("action", action, [...ACTIONS, "tick"])}\n${USAGE}`);
	if (
		rest.length > 0 ||
		(id && ["create", "list", "tick"].includes(action)) ||
		takesFields !== Object.keys(values).length > 0
	)
		throw new Error(`Put text with spaces in quotes.\n${USAGE}`);
	if (action === "tick") return tick(parent, scheduler);
	if (words.length === 0 && ctx.mode === "tui" && scheduler.calendar.events.read().events.length > 0)
		return browse(parent, scheduler);
	const { "major-mode": majorMode, domains, timeout, input, ...plain } = values;
	const fields = {
		...plain,
		majorMode,
		domains: domains === undefined ? undefined : parseDomains(domains),
		timeoutMinutes: timeout === undefined ? undefined : Number(timeout),
		input: input === undefined ? undefined : JSON.parse(input),
	};
	await show(ctx, inertCode(await act(parent, scheduler, { action: action as Action, id, fields, by: "user" })));
}

/** Silent if nothing is due, since cron mails whatever a job prints. */
async function tick({ ctx }: Parent, scheduler: Scheduler): Promise<void> {
	const runs = await scheduler.tick();
	if (ctx.hasUI) return;
	const ended = await Promise.all(runs);
	if (ended.some(([, { status }]) => status === "failed")) process.exitCode = 1;
	if (ended.length > 0)
		await show(
			ctx,
			inert(ended.map(([event, occurrence]) => `${event.id}  ${occurrenceRow(event, occurrence)}`).join("\n")),
		);
}

function browse(parent: Parent, scheduler: Scheduler): Promise<void> {
	const { calendar } = scheduler;
	const key = (event: Event, letter: MonitorAction["key"], action: Action): MonitorAction => ({
		key: letter,
		label: action === "run" ? "run now" : action,
		run: () => act(parent, scheduler, { action, id: event.id, fields: {}, by: "user" }),
	});
	const toRow = (event: Event): MonitorRow => ({
		id: event.id,
		text: eventRow(event),
		isLive: event.state === "active",
		view: (width, height) => textView(eventHistory(calendar, event, Math.min(HISTORY_ROWS, height >> 1)), width),
		actions: [
			key(event, "p", event.state === "active" ? "pause" : "resume"),
			key(event, "r", "run"),
			key(event, "x", "cancel"),
		],
	});
	let [version, rows]: [number, MonitorRow[]] = [0, []];
	return monitor(
		parent.ctx,
		() => {
			const { mtimeMs } = statSync(calendar.events.path);
			if (mtimeMs !== version) [version, rows] = [mtimeMs, agenda(calendar.events.read().events).map(toRow)];
			return rows;
		},
		{ listRows: LIST_ROWS, startsAtTop: true },
	);
}
