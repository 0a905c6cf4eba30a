import { type Static, Type } from "typebox";

export const bashSchema = Type.Object({
	command: Type.String(),
	timeout: Type.Optional(Type.Number({ description: "Seconds until it is killed (default: never)" })),
	background: Type.Optional(Type.Boolean({ description: "Return at once, as for a server" })),
	interactive: Type.Optional(Type.Boolean({ description: "Run on a terminal, to type into with runs" })),
});

export const runsSchema = Type.Object({
	action: Type.Unsafe<"list" | "logs" | "wait" | "input" | "stop">({
		type: "string",
		enum: ["list", "logs", "wait", "input", "stop"],
	}),
	id: Type.Optional(Type.String()),
	pattern: Type.Optional(Type.String()),
	offset: Type.Optional(Type.Integer()),
	limit: Type.Optional(Type.Integer()),
	timeout: Type.Optional(Type.Number()),
	text: Type.Optional(Type.String()),
	keys: Type.Optional(Type.Array(Type.String())),
});

export type BashInput = Static<typeof bashSchema>;
export type RunsInput = Static<typeof runsSchema>;
