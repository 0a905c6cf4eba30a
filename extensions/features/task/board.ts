import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { findPlaces, repositoryKey } from "../../config/places.ts";
import type { Delegated } from "../../session/features.ts";
import type { Session } from "../../session/session.ts";
import { JsonStore } from "../../session/store/json-store.ts";
import { isAlive, thisOwner } from "../../session/store/owner.ts";
import { taskListOf } from "../../session/task-list.ts";
import { type Graph, graphSchema } from "./graph.ts";

const MAX_RESULT_CHARACTERS = 8000;

/** A session's graph on disk. */
export class Board {
	private readonly store: JsonStore<typeof graphSchema>;

	constructor(session: Session, ctx: ExtensionContext) {
		const { personal, repository } = session.sources?.config.places ?? findPlaces(ctx.cwd);
		const name = session.featureConfig("task").shared ? repositoryKey(repository) : taskListOf(session, ctx);
		this.store = new JsonStore(join(personal, "tasks", `${encodeURIComponent(name)}.json`), 1, graphSchema, {
			lastId: 0,
			tasks: [],
		});
	}

	get path(): string {
		return this.store.path;
	}

	read(): Graph {
		return failOrphans(this.store.read());
	}

	update<T>(change: (graph: Graph) => T): Promise<T> {
		return this.store.update((graph) => change(failOrphans(graph)));
	}

	/** Gives a subagent's state to its task, if it has one. */
	async follow(run: Delegated): Promise<void> {
		if (this.read().tasks.some((task) => task.run?.id === run.id)) await this.update((graph) => applyRun(graph, run));
	}
}

export function applyRun({ tasks }: Graph, { id, status, output, error }: Delegated): void {
	const task = tasks.find(({ run }) => run?.id === id);
	if (!task) return;
	task.status =
		status === "completed" ? status : status === "queued" || status === "running" ? "in_progress" : "failed";
	task.run = { id, process: thisOwner() };
	task.result = [error, output].filter(Boolean).join("\n").slice(0, MAX_RESULT_CHARACTERS).toWellFormed() || undefined;
}

function failOrphans(graph: Graph): Graph {
	for (const task of graph.tasks) {
		if (task.status !== "in_progress" || !task.run || isAlive(task.run.process)) continue;
		Object.assign(task, { status: "failed", result: `Subagent ${task.run.id} was interrupted.` });
	}
	return graph;
}
