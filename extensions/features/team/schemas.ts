import { type Static, Type } from "typebox";
import { isRecord } from "../../config/record.ts";
import { policyOptions } from "../../session/children/model-policy.ts";
import { optional, text, texts, withoutBlanks } from "../../session/parameters.ts";

export const DEFAULT_LIMITS = { maxConcurrent: 8, maxDepth: 2, timeoutMinutes: 20 };

const count = Type.Integer({ minimum: 1, description: "a whole number above 0" });
export const teamOptions = {
	...policyOptions,
	excludeTools: Type.Array(Type.String(), { description: "a list of tool names or patterns" }),
	maxConcurrent: count,
	maxDepth: count,
	timeoutMinutes: Type.Number({ exclusiveMinimum: 0, maximum: 10_080, description: "a number above 0, up to 10080" }),
};

const request = Type.Object({
	task: Type.String(),
	agent: text,
	systemPrompt: text,
	domains: texts,
	profile: text,
	model: text,
	thinking: text,
	tools: texts,
	fork: optional(Type.Boolean()),
	worktree: optional(Type.Boolean()),
});

export const subagentSchema = Type.Object({
	action: Type.Enum(["agents", "run", "status", "steer", "stop", "restore"], { type: "string" }),
	requests: optional(Type.Array(request)),
	id: text,
	message: text,
});
export type SubagentInput = Static<typeof subagentSchema>;

export const intercomSchema = Type.Object({
	action: Type.Enum(["send", "ask", "reply", "members", "pending"], { type: "string" }),
	to: text,
	requestId: text,
	message: text,
});
export type IntercomInput = Static<typeof intercomSchema>;

/** Takes one request without its list, and a list as one string. */
export function prepareSubagent(given: unknown): SubagentInput {
	const input = withoutBlanks(given);
	if (!isRecord(input)) return input as SubagentInput;
	const { action, requests, id, message, ...lone } = input;
	const split = (list: unknown): unknown => (typeof list === "string" ? list.split(/[\s,]+/).filter(Boolean) : list);
	const listed = [requests ?? (lone.task ? lone : [])]
		.flat()
		.map((item) => (isRecord(item) ? { ...item, domains: split(item.domains), tools: split(item.tools) } : item));
	return withoutBlanks({
		action: action ?? (listed.length > 0 ? "run" : undefined),
		requests: listed,
		id,
		message,
	}) as SubagentInput;
}
