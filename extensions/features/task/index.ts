import type { ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { attempt, errorMessage } from "../../config/diagnostic.ts";
import { readPrompt } from "../../config/pack.ts";
import { callView } from "../../session/call-view.ts";
import { completeWords, reportingErrors } from "../../session/commands/command.ts";
import type { Feature } from "../../session/features.ts";
import { notify } from "../../session/output.ts";
import type { Session } from "../../session/session.ts";
import { textResult } from "../../session/tools.ts";
import { Board } from "./board.ts";
import { prepareTask, type TaskInput, taskSchema } from "./schema.ts";
import { taskLines, unfinished } from "./view.ts";
import { showWidget } from "./widget.ts";

const MAX_RESTATED = 50;

export default function task(session: Session, startCtx: ExtensionContext): Feature {
	const { pi, events } = session;
	const boardOf = (ctx: ExtensionContext): Board => new Board(session, ctx);
	const refresh = showWidget(session, boardOf);
	/** Outcomes that are being saved. Whatever reads the graph waits for them. */
	let saving: Promise<unknown> = Promise.resolve();

	events.on("loadout", refresh);
	events.on("subagent", (run) => {
		const board = boardOf(startCtx);
		saving = saving.then(() => board.follow(run)).catch((error) => notify(startCtx, errorMessage(error)));
	});
	pi.on("session_shutdown", async () => void (await saving));
	events.on("restate", (ctx, lines) => {
		const graph = attempt([], "", () => boardOf(ctx).read());
		const open = graph ? unfinished(graph) : [];
		if (graph && open.length > 0)
			lines.push(`Open tasks (${open.length}):`, ...taskLines(graph, open.slice(0, MAX_RESTATED)));
	});

	const tool: ToolDefinition<typeof taskSchema, undefined> = {
		name: "task",
		label: "task",
		description: readPrompt("task"),
		parameters: taskSchema,
		prepareArguments: prepareTask,
		// The result lists the tasks.
		renderCall: ({ action, id, assignments }, theme) =>
			callView(theme, "task", [action, id], assignments, (item) => [
				item.id,
				item.agent,
				item.model,
				item.instructions,
			]),
		executionMode: "sequential",
		async execute(_id, input, _signal, _onUpdate, ctx) {
			await saving;
			const text = await (await import("./actions.ts")).act({ session, ctx }, boardOf(ctx), input as TaskInput);
			refresh(startCtx);
			return textResult(text);
		},
	};
	pi.registerCommand("tasks", {
		description: "Show the task graph: ID, cancel ID, delete ID, clear",
		getArgumentCompletions: completeWords(["list", "cancel", "delete", "clear"]),
		handler: reportingErrors(async (argument, ctx) => {
			await saving;
			await (await import("./command.ts")).tasksCommand({ session, ctx }, boardOf(ctx), argument);
		}),
	});
	return { tools: [tool], options: { shared: Type.Boolean({ description: "true or false" }) }, mayPlan: [tool] };
}
