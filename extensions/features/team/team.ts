import { EventEmitter } from "node:events";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../../config/diagnostic.ts";
import { unknownName } from "../../config/names.ts";
import type { BackgroundWork } from "../../session/background.ts";
import { Anchor, type Parent } from "../../session/children/anchor.ts";
import type { Outcome } from "../../session/children/child.ts";
import { Ended, withDeadline } from "../../session/deadline.ts";
import type { Delegation } from "../../session/features.ts";
import { oneLine } from "../../session/figures.ts";
import { newId } from "../../session/ids.ts";
import { modelName } from "../../session/models.ts";
import { notify } from "../../session/output.ts";
import { Slots } from "../../session/slots.ts";
import { isAlive, thisOwner } from "../../session/store/owner.ts";
import type { Prepared } from "./request.ts";
import { Run, type RunRecord, runEntry } from "./run.ts";
import { DEFAULT_LIMITS } from "./schemas.ts";

const MAX_OPEN_RUNS = 256;
const MAX_OUTPUT_CHARACTERS = 30_000;

/** The subagents of one session. It outlives a reload. */
export class Team extends EventEmitter<{ change: [] }> implements BackgroundWork {
	readonly anchor = new Anchor();
	readonly sessionId: string;
	private readonly runs = new Map<string, Run>();
	private readonly slots = new Slots(() => this.limits.maxConcurrent);

	constructor(ctx: ExtensionContext) {
		super();
		this.sessionId = ctx.sessionManager.getSessionId();
		for (const change of runEntry.all(ctx)) {
			const known = this.runs.get(change.id);
			if (known) Object.assign(known.record, change);
			// A fork may lack a run's start.
			else if (change.request) this.add({ ...change } as RunRecord);
		}
	}

	get limits(): typeof DEFAULT_LIMITS {
		return { ...DEFAULT_LIMITS, ...this.anchor.session.featureConfig("team") };
	}

	list(): Run[] {
		for (const { record, isOpen, isLive } of this.runs.values()) {
			if (!isOpen || isLive || (record.owner !== thisOwner() && isAlive(record.owner))) continue;
			Object.assign(record, { status: "interrupted", error: "Its session ended first.", endedAt: record.startedAt });
		}
		return [...this.runs.values()];
	}

	running(): { description: string; startedAt: number }[] {
		return this.list()
			.filter(({ isLive }) => isLive)
			.map(({ id, record }) => ({
				description: `subagent ${id}: ${oneLine(record.request.task)}`,
				startedAt: record.startedAt,
			}));
	}

	find(id: string): Run {
		const run = this.list().find((candidate) => candidate.id === id.trim().toLowerCase());
		if (!run)
			throw new Error(
				this.runs.size > 0 ? unknownName("subagent", id, this.runs.keys()) : "There are no subagents.",
			);
		return run;
	}

	findLive(id: string): Run {
		const run = this.find(id);
		if (run.isLive) return run;
		throw new Error(
			run.isOpen
				? `Subagent ${run.id} runs in another Pi process.`
				: `Subagent ${run.id} has ended. restore gives it more work.`,
		);
	}

	/** Starts all the requests or, if one is wrong, none. */
	async start(parent: Parent, requests: Delegation[]): Promise<Run[]> {
		if (this.running().length + requests.length > MAX_OPEN_RUNS)
			throw new Error(`At most ${MAX_OPEN_RUNS} subagents can run or wait at a time.`);
		const { prepare } = await import("./request.ts");
		return requests
			.map((request) => prepare(parent, request))
			.map((prepared) => {
				const { name, request } = prepared;
				const run = this.add({ ...this.opening(prepared), id: newId(), name, request, tokens: 0, cost: 0 });
				this.launch(run, prepared);
				return run;
			});
	}

	async restore(parent: Parent, id: string, message = "Go on with the task from where you stopped."): Promise<Run> {
		const { prepare } = await import("./request.ts");
		const run = this.find(id);
		if (run.isOpen) throw new Error(`Subagent ${run.id} is still ${run.record.status}.`);
		const prepared = prepare(parent, run.record.request);
		Object.assign(run.record, this.opening(prepared), { output: "", error: "" });
		this.launch(run, prepared, message);
		return run;
	}

	async stop(run: Run, by: "the user" | "the parent"): Promise<void> {
		run.controller?.abort(new Ended("stopped", `It was stopped by ${by}.`));
		await run.done;
	}

	update(run: Run, change: Partial<RunRecord>): void {
		Object.assign(run.record, change);
		const { id, status, output, error } = run.record;
		this.anchor.use(({ session }) => {
			if (change.status) session.events.emit("subagent", { id, status, output, error });
			try {
				runEntry.append(session.pi, { id, ...change });
			} catch {
				// The session cannot be saved, which Pi reports. The run goes on, and its result is still delivered.
			}
		});
		this.emit("change");
	}

	async end(): Promise<void> {
		this.removeAllListeners();
		const ids = this.list().flatMap(({ id, isLive }) => (isLive ? id : []));
		if (ids.length > 0 && !this.anchor.session.child)
			this.anchor.use(({ ctx }) =>
				notify(ctx, `Interrupted subagents: ${ids.join(", ")}. In this session, /team restore continues one.`),
			);
		for (const { controller } of this.runs.values())
			controller?.abort(new Ended("interrupted", "Its session ended first."));
		await Promise.all(this.runs.values().map(({ done }) => done));
	}

	private add(record: RunRecord): Run {
		const run = new Run(record);
		run.line.on("change", () => this.emit("change"));
		this.runs.set(run.id, run);
		return run;
	}

	private opening({
		models: [first],
	}: Prepared): Pick<RunRecord, "status" | "owner" | "startedAt" | "model" | "told"> {
		return {
			status: "queued",
			owner: thisOwner(),
			startedAt: Date.now(),
			model: first ? modelName(first.model) : "",
			told: false,
		};
	}

	private launch(run: Run, prepared: Prepared, followUp?: string): void {
		const controller = new AbortController();
		const { signal } = controller;
		run.controller = controller;
		this.update(run, { ...run.record });
		const work = async (): Promise<Outcome> => {
			this.update(run, { status: "running", startedAt: Date.now() });
			const { execute } = await import("./execute.ts");
			return withDeadline(this.limits.timeoutMinutes, signal, (timed) =>
				execute(this, run, timed, prepared, followUp),
			);
		};
		run.done = this.slots
			.run(work, signal)
			.catch((error) => ({ output: "", error: errorMessage(error) }))
			.then(({ output, error }) => {
				const ended = error && signal.aborted ? (signal.reason as Ended) : undefined;
				const { tokens, cost, model, file } = run.record;
				const cut =
					output.length > MAX_OUTPUT_CHARACTERS
						? `\n[Cut at ${MAX_OUTPUT_CHARACTERS} characters. The whole is in ${file ?? "its transcript"}.]`
						: "";
				if (file) run.transcript = undefined;
				for (const open of Object.values(run.line.open)) open.clear();
				this.update(run, {
					status: ended?.status ?? (error ? "failed" : "completed"),
					output: output.slice(0, MAX_OUTPUT_CHARACTERS).toWellFormed() + cut,
					error: ended?.message ?? error ?? "",
					endedAt: Date.now(),
					...{ tokens, cost, model },
				});
			});
	}
}
