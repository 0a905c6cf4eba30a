import { oneLine } from "../../session/figures.ts";
import { blockersIn, type Graph, type Task } from "./graph.ts";

/** A line for each of `tasks`. */
export function taskLines(graph: Graph, tasks = graph.tasks): string[] {
	const blockersOf = blockersIn(graph);
	return tasks.map((task) => {
		const blockers = blockersOf(task).map(({ id, status }) => (status === "failed" ? `${id} (failed)` : id));
		const holder = task.run && task.status !== "completed" ? `subagent ${task.run.id}` : task.owner;
		const notes = [blockers.length > 0 && `blocked by ${blockers.join(", ")}`, holder && oneLine(holder)].filter(
			Boolean,
		);
		return `#${task.id} [${task.status}] ${oneLine(task.subject, 200)}${notes.map((note) => ` · ${note}`).join("")}`;
	});
}

export function taskDetails(graph: Graph, task: Task): string {
	const { description, blockedBy, metadata, result } = task;
	return [
		...taskLines(graph, [task]),
		description,
		blockedBy.length > 0 && `After: ${blockedBy.join(", ")}`,
		metadata && `Metadata: ${JSON.stringify(metadata)}`,
		result && `Result: ${result}`,
	]
		.filter(Boolean)
		.join("\n");
}

export function unfinished({ tasks }: Graph): Task[] {
	return tasks.filter(({ status }) => status !== "completed");
}
