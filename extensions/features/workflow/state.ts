import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Static, Type } from "typebox";
import { isFolder } from "../../catalog/disk.ts";
import { oncePer } from "../../catalog/once.ts";
import { type Places, repositoryKey } from "../../config/places.ts";
import { optional, text } from "../../session/parameters.ts";
import { JsonStore } from "../../session/store/json-store.ts";
import { holderOf } from "../../session/store/lock.ts";
import { selectionSchema } from "../../session/store/selection.ts";

const headerSchema = Type.Object({
	id: Type.String(),
	name: Type.String(),
	file: Type.String(),
	repository: Type.String(),
	prompt: Type.String(),
	selection: selectionSchema,
	model: text,
	status: Type.Enum(["running", "completed", "partial", "failed", "stopped", "interrupted"]),
	error: text,
	startedAt: Type.Number(),
	endedAt: optional(Type.Number()),
	/** The graph as it was last run, so that its state can be shown whatever becomes of the file. */
	jobs: Type.Array(
		Type.Object({
			id: Type.String(),
			needs: Type.Array(Type.String()),
			steps: Type.Array(Type.Object({ key: Type.String(), label: Type.String() })),
		}),
	),
});
export type Header = Static<typeof headerSchema>;

const stepSchema = Type.Object({
	status: Type.Enum(["pending", "running", "completed", "failed"]),
	attempts: Type.Integer(),
	startedAt: Type.Number(),
	ms: Type.Number(),
	cost: Type.Number(),
	/** The agent's summary, or why the step failed. */
	note: text,
	/** Relative to the run's folder. */
	log: text,
});
export type StepRecord = Static<typeof stepSchema>;

const jobSchema = Type.Object({ steps: Type.Record(Type.String(), stepSchema), feedback: text });

/** A run's folder. Each job has a file of its own, so that copies from several machines merge. */
export class RunState {
	readonly folder: string;
	private readonly headerStore: JsonStore<typeof headerSchema>;
	private known: Header | undefined;
	readonly job = oncePer(
		(id: string) => id,
		(id) => this.jobStore(id).read(),
	);

	constructor(folder: string) {
		this.folder = folder;
		this.headerStore = new JsonStore(this.path("run.json"), 1, headerSchema);
	}

	get exists(): boolean {
		return existsSync(this.headerStore.path);
	}

	get header(): Header {
		this.known ??= this.headerStore.read();
		return this.known;
	}

	/** As stored, except that a run whose process has gone is interrupted. */
	get status(): Header["status"] {
		return this.header.status === "running" && this.holder() === undefined ? "interrupted" : this.header.status;
	}

	/** Of one of Po's own files in the folder. */
	path(...parts: string[]): string {
		return join(this.folder, "_po", ...parts);
	}

	/** The process that runs the run or any of its jobs. */
	holder(): number | undefined {
		const locks = isFolder(this.path("locks")) ? readdirSync(this.path("locks")) : [];
		return locks
			.values()
			.filter((name) => name.endsWith(".lock"))
			.map((name) => holderOf(this.path("locks", name)))
			.find(Boolean);
	}

	saveHeader(header: Header): void {
		for (const name of ["jobs", "logs"]) mkdirSync(this.path(name), { recursive: true, mode: 0o700 });
		this.known = header;
		this.headerStore.write(header);
	}

	saveJob(id: string): void {
		this.jobStore(id).write(this.job(id));
	}

	private jobStore(id: string): JsonStore<typeof jobSchema> {
		return new JsonStore(this.path("jobs", `${id}.json`), 1, jobSchema, { steps: {} });
	}
}

export function runsFolder({ personal, repository }: Places): string {
	return join(personal, "workflow-runs", repositoryKey(repository));
}

/** The repository's runs, the one that started or ended last first. */
export function storedRuns(places: Places): RunState[] {
	const folder = runsFolder(places);
	return (isFolder(folder) ? readdirSync(folder) : [])
		.map((id) => new RunState(join(folder, id)))
		.filter(({ exists }) => exists)
		.map((state) => ({ state, at: statSync(state.path("run.json")).mtimeMs }))
		.sort((a, b) => b.at - a.at)
		.map(({ state }) => state);
}
