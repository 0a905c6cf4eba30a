import type { ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { errorMessage } from "../../config/diagnostic.ts";
import { resolvePath } from "../../config/places.ts";
import { serverOfTool } from "../../selection/servers.ts";
import type { Feature } from "../../session/features.ts";
import { notify } from "../../session/output.ts";
import type { Session } from "../../session/session.ts";
import { appendRecords, type LogEvent, type LogRecord, logFolder, readRecords, usageName } from "./records.ts";

const DEFAULT_LIMIT = 100;
const parameters = Type.Object({
	session: Type.Optional(Type.String({ description: 'A session ID or "all". Default: this session' })),
	kind: Type.Optional(Type.String({ description: "request, tool, skill or command" })),
	limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 10_000 })),
});

export default function log(session: Session): Feature {
	const { pi } = session;
	const pending: LogRecord[] = [];
	const started = new Map<string, number>();
	let hasWarned = false;

	const note = (event: LogEvent): void => {
		if (session.hasFeature("log") && session.featureConfig("log").enabled !== false && !session.args.noSession)
			pending.push({ at: Date.now(), ...event });
	};
	const since = (key: string): number => {
		const start = started.get(key) ?? performance.now();
		started.delete(key);
		return Math.round(performance.now() - start);
	};
	const flush = (ctx: ExtensionContext): void => {
		if (pending.length === 0) return;
		try {
			appendRecords(logFolder(ctx.cwd), ctx.sessionManager.getSessionId(), pending.splice(0));
		} catch (error) {
			if (!hasWarned) notify(ctx, `The usage log cannot be saved: ${errorMessage(error)}`);
			hasWarned = true;
		}
	};

	pi.on("turn_start", () => void started.set("request", performance.now()));
	pi.on("message_end", ({ message }, ctx) => {
		if (message.role !== "assistant") return;
		const { provider, model, usage, stopReason } = message;
		const { domains } = session.loadout.selection;
		note({
			kind: "request",
			name: `${provider}/${model}`,
			ms: since("request"),
			error: stopReason === "error",
			tokens: usage.totalTokens,
			cost: usage.cost.total,
			domains,
		});
		flush(ctx);
	});
	pi.on("tool_execution_start", ({ toolCallId, toolName, args }, ctx) => {
		started.set(toolCallId, performance.now());
		const text = String(toolName === "bash" ? args?.command : toolName === "read" && args?.path);
		if (!text.includes("SKILL.md")) return;
		const skill = session.loadout.skills.find(
			({ path }) => text.includes(path) || resolvePath(ctx.cwd, text) === path,
		);
		if (skill) note({ kind: "skill", name: usageName(skill) });
	});
	pi.on("tool_execution_end", ({ toolCallId, toolName, isError }) => {
		// A name that the model has made up is its text.
		const name = !isError || pi.getAllTools().some((tool) => tool.name === toolName) ? toolName : "unknown";
		const use = serverOfTool(session.loadout.servers, toolName);
		note({
			kind: "tool",
			name,
			ms: since(toolCallId),
			error: isError,
			server: use && usageName(use.server),
		});
	});
	session.events.on("invoked", (kind, component) => note({ kind, name: usageName(component) }));
	pi.on("session_shutdown", (_event, ctx) => flush(ctx));

	const query: ToolDefinition<typeof parameters, undefined> = {
		name: "logsink__query",
		label: "log",
		description: `The newest records of Po's usage log, ${DEFAULT_LIMIT} by default.`,
		parameters,
		outputSchema: Type.Object({ records: Type.Array(Type.Unknown()) }),
		exposure: "codemode",
		namespace: { name: "logsink", description: "Po's local usage log" },
		annotations: { readOnlyHint: true },
		async execute(_id, { session: id, kind, limit = DEFAULT_LIMIT }, _signal, _onUpdate, ctx) {
			flush(ctx);
			const all = readRecords(
				logFolder(ctx.cwd),
				id === "all" ? undefined : id || ctx.sessionManager.getSessionId(),
			);
			const records = all.filter((record) => !kind || record.kind === kind).slice(-limit);
			return {
				content: [{ type: "text", text: JSON.stringify(records) }],
				details: undefined,
				structuredContent: { records },
			};
		},
	};
	return {
		tools: [query],
		options: { enabled: Type.Boolean({ description: "true or false" }) },
		async showUsage(ctx) {
			flush(ctx);
			await (await import("./usage.ts")).showUsage(session, ctx);
		},
	};
}
