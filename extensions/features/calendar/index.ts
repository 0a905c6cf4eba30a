import type { ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { readPrompt } from "../../config/pack.ts";
import { findPlaces } from "../../config/places.ts";
import { backgroundWork } from "../../session/background.ts";
import { completeWords, reportingErrors } from "../../session/commands/command.ts";
import type { Feature } from "../../session/features.ts";
import { optional, text, texts, withoutBlanks } from "../../session/parameters.ts";
import type { Session } from "../../session/session.ts";
import { textResult } from "../../session/tools.ts";
import { keepAlarm } from "./alarm.ts";
import { Calendar } from "./events.ts";
import { Scheduler } from "./scheduler.ts";

export const ACTIONS = ["list", "create", "edit", "pause", "resume", "run", "cancel", "history"] as const;
export type Action = (typeof ACTIONS)[number];

const described = (description: string): typeof text => optional(Type.String({ description }));
const parameters = Type.Object({
	action: Type.Enum(ACTIONS, { type: "string" }),
	id: text,
	name: text,
	at: described("Once: 2027-03-01T09:00, or a delay such as +10m"),
	every: described("Such as 30m, 2h or 1d"),
	cron: described("Five fields"),
	timezone: described("IANA. Default: the user's"),
	prompt: described("Must stand on its own"),
	workflow: text,
	folder: text,
	majorMode: text,
	domains: texts,
	profile: text,
	model: text,
});

export default function calendar(session: Session, startCtx: ExtensionContext): Feature {
	const scheduler =
		(backgroundWork(startCtx).get("calendar") as Scheduler | undefined) ??
		new Scheduler(new Calendar(findPlaces(startCtx.cwd).personal));
	backgroundWork(startCtx).set("calendar", scheduler);
	scheduler.anchor.attach(session, startCtx);
	const setAlarm = keepAlarm(session, startCtx, scheduler);

	const tool: ToolDefinition<typeof parameters, undefined> = {
		name: "calendar",
		label: "calendar",
		description: readPrompt("calendar"),
		parameters,
		prepareArguments: withoutBlanks,
		exposure: "deferred",
		executionMode: "sequential",
		async execute(_id, { action, id, ...given }, signal, _onUpdate, ctx) {
			const { act } = await import("./actions.ts");
			return textResult(
				await act({ session, ctx }, scheduler, { action, id, fields: given, by: "model", signal }).finally(
					setAlarm,
				),
			);
		},
	};
	session.pi.registerCommand("calendar", {
		description: `Show the agenda, or ${ACTIONS.slice(1).join(", ")}`,
		getArgumentCompletions: completeWords([...ACTIONS]),
		handler: reportingErrors(async (argument, ctx) =>
			(await import("./command.ts")).calendarCommand({ session, ctx }, scheduler, argument).finally(setAlarm),
		),
	});
	return {
		tools: [tool],
		section: () => readPrompt("calendar-line"),
		check: async () => void scheduler.calendar.events.read(),
		manageEvent: async (ctx, key, fields) =>
			(await import("./editing.ts")).manage({ session, ctx }, scheduler, key, fields).finally(setAlarm),
	};
}
