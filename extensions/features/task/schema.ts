import { type Static, Type } from "typebox";
import { isRecord } from "../../config/record.ts";
import { optional, text, texts, withoutBlanks } from "../../session/parameters.ts";
import { STATUSES } from "./graph.ts";

export const taskSchema = Type.Object({
	action: Type.Enum(["upsert", "list", "get", "delete", "cancel", "clear", "assign"], { type: "string" }),
	tasks: optional(
		Type.Array(
			Type.Object({
				id: text,
				ref: text,
				subject: text,
				description: text,
				status: optional(Type.Enum(STATUSES, { type: "string" })),
				blockedBy: texts,
			}),
		),
	),
	id: text,
	assignments: optional(Type.Array(Type.Object({ id: Type.String(), agent: text, instructions: text, model: text }))),
});

/** The original Po's other fields work too, and are not worth their tokens in every request. */
export const fullSchema = Type.Object({
	status: optional(Type.Enum(STATUSES)),
	tasks: optional(
		Type.Array(
			Type.Object({
				addBlockedBy: texts,
				removeBlockedBy: texts,
				owner: text,
				metadata: optional(Type.Record(Type.String(), Type.Unknown())),
			}),
		),
	),
	assignments: optional(Type.Array(Type.Object({ context: optional(Type.Enum(["fresh", "fork"])) }))),
});

export type TaskInput = Static<typeof taskSchema> & Static<typeof fullSchema>;

/** Takes one task or assignment without its list. */
export function prepareTask(given: unknown): Static<typeof taskSchema> {
	const input = withoutBlanks<Static<typeof taskSchema>>(given);
	const key = isRecord(input) && { upsert: "tasks", assign: "assignments" }[String(input.action)];
	if (!key) return input;
	const { action, [key]: listed, ...lone } = input as Record<string, unknown>;
	return { action, [key]: [listed ?? (Object.keys(lone).length > 0 ? lone : [])].flat() } as Static<typeof taskSchema>;
}
