import { Errors } from "typebox/value";
import { sectionText } from "../../selection/prompt.ts";
import type { Parent } from "../../session/children/anchor.ts";
import { counted } from "../../session/explanation-text.ts";
import type { Delegation } from "../../session/features.ts";
import { required } from "../../session/parameters.ts";
import { thisOwner } from "../../session/store/owner.ts";
import { taskListEntry, taskListOf } from "../../session/task-list.ts";
import { applyRun, type Board } from "./board.ts";
import { blockersIn, findTask, type Graph, remove, requireUnblocked, type Task, upsert } from "./graph.ts";
import { fullSchema, type TaskInput } from "./schema.ts";
import { taskDetails, taskLines } from "./view.ts";

type Assignment = NonNullable<TaskInput["assignments"]>[number] & { context?: string };

export async function act(parent: Parent, board: Board, input: TaskInput): Promise<string> {
	const { session, ctx } = parent;
	const { action } = input;
	const [problem] = Errors(fullSchema, input);
	if (problem) throw new Error(`${problem.instancePath} ${problem.message}.`);
	if (action === "list") {
		const graph = board.read();
		return (
			taskLines(
				graph,
				graph.tasks.filter(({ status }) => status === (input.status ?? status)),
			).join("\n") || "There are no tasks."
		);
	}
	if (action === "upsert") {
		const changes = required(input.tasks, "tasks", action);
		if (taskListEntry.all(ctx).length === 0) taskListEntry.append(session.pi, { id: taskListOf(session, ctx) });
		return board.update((graph) => taskLines(graph, upsert(graph, changes)).join("\n"));
	}
	if (action === "assign") return assign(parent, board, required(input.assignments, "assignments", action));
	if (action === "clear") {
		return board.update((graph) => {
			const completed = graph.tasks.filter(({ status }) => status === "completed");
			remove(graph, completed);
			return `Removed ${counted(completed.length, "completed task")}. ${graph.tasks.length} left.`;
		});
	}
	const id = required(input.id, "id", action);
	if (action === "cancel") return cancel(parent, board, id);
	if (action === "delete")
		return board.update((graph) => remove(graph, [findTask(graph, id)])).then(() => `Deleted task ${id}.`);
	const graph = board.read();
	return taskDetails(graph, findTask(graph, id));
}

async function assign({ session, ctx }: Parent, board: Board, assignments: Assignment[]): Promise<string> {
	const team = session.features.get("team")?.subagents;
	if (!team) throw new Error('This mode lacks the feature "team".');
	// The tasks are claimed first, so that two sessions cannot both hand one out.
	const claims = await board.update((graph) =>
		assignments.map((assignment) => {
			const task = findTask(graph, assignment.id);
			if (task.status === "completed") throw new Error(`Task ${task.id} is completed.`);
			if (task.run && task.status === "in_progress") throw new Error(`Task ${task.id} is assigned already.`);
			requireUnblocked(task, blockersIn(graph)(task));
			const before = { id: task.id, status: task.status, run: task.run };
			Object.assign(task, { status: "in_progress", run: { id: "", process: thisOwner() } });
			return { before, request: toRequest(graph, task, assignment) };
		}),
	);
	const runs = await team
		.start(
			ctx,
			claims.map(({ request }) => request),
		)
		.catch(async (error) => {
			await board.update((graph) => claims.map(({ before }) => Object.assign(findTask(graph, before.id), before)));
			throw error;
		});
	return board.update((graph) => {
		const tasks = claims.map(({ before }) => findTask(graph, before.id));
		for (const [index, run] of runs.entries()) {
			Object.assign(tasks[index] as Task, { run: { id: run.id, process: thisOwner() } });
			applyRun(graph, run);
		}
		return [
			...taskLines(graph, tasks),
			"Each result comes as a message, and updates its task. To wait, end your turn.",
		].join("\n");
	});
}

function toRequest(graph: Graph, task: Task, { agent, instructions, model, context }: Assignment): Delegation {
	const earlier = task.blockedBy
		.map((id) => findTask(graph, id))
		.flatMap(({ id, subject, result }) =>
			result ? `Task ${id}, "${subject}", came first:\n<result>\n${sectionText("result", result)}\n</result>` : [],
		);
	const text = [`Task ${task.id}: ${task.subject}`, task.description, instructions, ...earlier]
		.filter(Boolean)
		.join("\n\n");
	return { task: text, agent, model, fork: context === "fork" };
}

/** Stops the task's subagent, and makes the task pending again. */
async function cancel({ session }: Parent, board: Board, id: string): Promise<string> {
	const { run, status } = findTask(board.read(), id);
	if (status !== "in_progress") throw new Error(`Task ${id} is ${status}, so there is nothing to cancel.`);
	if (run) await session.features.get("team")?.subagents?.stop(run.id);
	return board.update((graph) => {
		const task = findTask(graph, id);
		if (task.status !== "completed") Object.assign(task, { status: "pending", run: undefined, result: undefined });
		return taskLines(graph, [task]).join("");
	});
}
