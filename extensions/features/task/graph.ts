import { type Static, Type } from "typebox";
import { findCycle } from "../../config/cycle.ts";
import { unknownName } from "../../config/names.ts";
import { optional, text } from "../../session/parameters.ts";

export const STATUSES = ["pending", "in_progress", "completed", "failed"] as const;

const taskSchema = Type.Object({
	id: Type.String(),
	subject: Type.String(),
	description: text,
	status: Type.Enum(STATUSES),
	blockedBy: Type.Array(Type.String()),
	owner: text,
	metadata: optional(Type.Record(Type.String(), Type.Unknown())),
	/** The subagent that has it, and that one's process. */
	run: optional(Type.Object({ id: Type.String(), process: Type.String() })),
	result: text,
});
export type Task = Static<typeof taskSchema>;

export const graphSchema = Type.Object({ lastId: Type.Integer(), tasks: Type.Array(taskSchema) });
export type Graph = Static<typeof graphSchema>;

export interface TaskChange
	extends Partial<Pick<Task, "id" | "subject" | "description" | "status" | "blockedBy" | "owner" | "metadata">> {
	ref?: string;
	addBlockedBy?: string[];
	removeBlockedBy?: string[];
}

const MAX_TASKS = 2000;
const MAX_TASK_CHARACTERS = 20_000;

export function findTask({ tasks }: Graph, id: string): Task {
	const task = tasks.find((candidate) => candidate.id === id.trim().replace(/^#/, ""));
	if (!task)
		throw new Error(
			unknownName(
				"task",
				id,
				tasks.map((other) => other.id),
			),
		);
	return task;
}

/** Returns what finds the tasks that a task still waits for. */
export function blockersIn({ tasks }: Graph): (task: Task) => Task[] {
	const byId = new Map(tasks.map((task) => [task.id, task]));
	return ({ blockedBy }) =>
		blockedBy.flatMap((id) => byId.get(id) ?? []).filter(({ status }) => status !== "completed");
}

export function requireUnblocked(task: Task, blockers: Task[]): void {
	if (blockers.length > 0)
		throw new Error(
			`Task ${task.id} is blocked by ${blockers.map(({ id, status }) => `${id} (${status})`).join(", ")}.`,
		);
}

/** Adds and changes tasks, and returns them. If it throws, the graph must be discarded. */
export function upsert(graph: Graph, changes: TaskChange[]): Task[] {
	if (graph.tasks.length + changes.filter(({ id }) => !id).length > MAX_TASKS)
		throw new Error(`A graph holds at most ${MAX_TASKS} tasks. clear removes the completed ones.`);
	const refs = new Map<string, Task>();
	const pairs = changes.map((change): [Task, TaskChange] => {
		if (!change.id && !change.subject?.trim()) throw new Error("A new task needs a subject.");
		const task: Task = change.id
			? findTask(graph, change.id)
			: { id: String(++graph.lastId), subject: "", status: "pending", blockedBy: [] };
		if (!change.id) graph.tasks.push(task);
		if (change.ref && refs.has(change.ref)) throw new Error(`Two tasks have the ref "${change.ref}".`);
		if (change.ref) refs.set(change.ref, task);
		return [task, change];
	});
	const ids = (names: string[] = []): string[] => names.map((name) => (refs.get(name) ?? findTask(graph, name)).id);
	const advanced: Task[] = [];
	for (const [
		task,
		{ subject, description, status, blockedBy, addBlockedBy, removeBlockedBy, owner, metadata },
	] of pairs) {
		const removed = ids(removeBlockedBy);
		task.blockedBy = [...new Set([...(blockedBy ? ids(blockedBy) : task.blockedBy), ...ids(addBlockedBy)])].filter(
			(id) => !removed.includes(id),
		);
		if (status && status !== task.status) {
			if (task.run && task.status === "in_progress")
				throw new Error(
					`Subagent ${task.run.id} has task ${task.id}, and its outcome sets the status. cancel takes the task back.`,
				);
			if (status === "in_progress" || status === "completed") advanced.push(task);
			Object.assign(task, { status, run: undefined });
		}
		task.subject = subject ?? task.subject;
		task.description = description ?? task.description;
		task.owner = owner ?? task.owner;
		if (metadata) task.metadata = { ...task.metadata, ...metadata };
		if (JSON.stringify([task.subject, task.description, task.owner, task.metadata]).length > MAX_TASK_CHARACTERS)
			throw new Error(`A task holds at most ${MAX_TASK_CHARACTERS} characters.`);
	}
	const cycle = findCycle(new Map(graph.tasks.map(({ id, blockedBy }) => [id, blockedBy])));
	const refOf = (id: string): string => [...refs].find(([, task]) => task.id === id)?.[0] ?? id;
	if (cycle) throw new Error(`That would make a cycle: ${cycle.map(refOf).join(" waits for ")}. Nothing was saved.`);
	const blockersOf = blockersIn(graph);
	for (const task of advanced) requireUnblocked(task, blockersOf(task));
	return pairs.map(([task]) => task);
}

export function remove(graph: Graph, tasks: Task[]): void {
	const busy = tasks.find(({ run, status }) => run && status === "in_progress");
	if (busy) throw new Error(`Subagent ${busy.run?.id} has task ${busy.id}. Cancel it first.`);
	const gone = new Set(tasks.map(({ id }) => id));
	graph.tasks = graph.tasks.filter(({ id }) => !gone.has(id));
	for (const task of graph.tasks) task.blockedBy = task.blockedBy.filter((id) => !gone.has(id));
}
