import { EventEmitter, setMaxListeners } from "node:events";
import { once } from "../../catalog/once.ts";
import { errorMessage } from "../../config/diagnostic.ts";
import type { Stage } from "../../session/children/stage.ts";
import { withDeadline } from "../../session/deadline.ts";
import type { Supervised } from "../../session/features.ts";
import { Slots } from "../../session/slots.ts";
import type { Cast } from "./casting.ts";
import { dependantsIn, type Job, reachable, type Step, type Workflow } from "./definition.ts";
import type { RunState, StepRecord } from "./state.ts";
import { perform } from "./steps.ts";

interface Failure {
	job: Job;
	step: Step;
	note: string;
	/** Whether it is a check's finding, which a repair could cure. */
	isFault: boolean;
}

const DEFAULT_REPAIRS = 3;
const MAX_NOTE_CHARACTERS = 8000;

/** Takes a workflow's unfinished steps through its graph. Its process must hold the run's lock. */
export class Run extends EventEmitter<{ step: [job: Job, step: Step, record: StepRecord]; repair: [text: string] }> {
	readonly workflow: Workflow;
	readonly state: RunState;
	readonly stage: Stage;
	readonly castOf: (step: Step) => Cast;
	/** What each running step has printed or said so far. */
	readonly live = new Map<StepRecord, () => string>();
	/** Those with a process left, such as a server for later steps. They end with the run, or when their job restarts. */
	readonly commands = new Map<Supervised, string>();
	private readonly slots: Slots;
	private readonly repairs = new Map<Step, number>();

	constructor(workflow: Workflow, state: RunState, stage: Stage, castOf: (step: Step) => Cast) {
		super();
		this.workflow = workflow;
		this.state = state;
		this.stage = stage;
		this.castOf = castOf;
		this.slots = new Slots(() => workflow.maxParallel);
	}

	get cwd(): string {
		return this.stage.sources.config.places.repository;
	}

	isCompleted({ id, groups }: Job): boolean {
		const { steps } = this.state.job(id);
		return groups.flat().every(({ key }) => steps[key]?.status === "completed");
	}

	/** Runs `jobs`, taking any other that they need as done. Resolves to why it failed, a paragraph for each cause. */
	async execute(jobs: Map<string, Job>, signal: AbortSignal): Promise<string[]> {
		const dependantsOf = dependantsIn(jobs);
		const running = new Map<string, { controller: AbortController; done: Promise<void> }>();
		const failed = new Map<string, string[]>();
		const unmet = new Map<string, Set<string>>();
		const ended: { job: Job; failures: Failure[]; controller: AbortController }[] = [];
		let wake = (): void => {};

		const start = (job: Job): void => {
			const controller = new AbortController();
			const own = AbortSignal.any([signal, controller.signal]);
			setMaxListeners(0, own);
			const done = this.runJob(job, own).then((failures) => {
				ended.push({ job, failures, controller });
				wake();
			});
			running.set(job.id, { controller, done });
		};
		const schedule = (ids: Iterable<string>, isDone: (id: string) => boolean): void => {
			for (const job of [...ids].map((id) => jobs.get(id) as Job)) {
				unmet.set(job.id, new Set(job.needs.filter((id) => !isDone(id))));
				if (unmet.get(job.id)?.size === 0) start(job);
			}
		};
		const passed = new Set<string>();
		schedule(jobs.keys(), (id) => !jobs.has(id));

		try {
			while (running.size > 0) {
				if (ended.length === 0)
					await new Promise<void>((resolve) => {
						wake = resolve;
					});
				for (const { job, failures, controller } of ended.splice(0)) {
					// A repair has called this attempt off.
					if (controller.signal.aborted) continue;
					running.delete(job.id);
					if (!signal.aborted && this.takeRepair(failures, jobs)) {
						const again = new Set(
							failures.flatMap(({ step }) => [...reachable(step.restartFrom ?? "", dependantsOf)]),
						);
						const stale = [...again].flatMap((id) => running.get(id) ?? []);
						for (const { controller: other } of stale) other.abort(new Error("A repair restarted it."));
						await Promise.all(stale.map(({ done }) => done));
						await Promise.all([...this.commands].map(([command, id]) => again.has(id) && command.stop()));
						for (const id of again) for (const known of [running, failed, passed]) known.delete(id);
						this.reset(
							[...jobs.keys()].filter((id) => again.has(id)),
							failures,
						);
						schedule(again, (id) => !jobs.has(id) || passed.has(id));
					} else if (failures.length > 0)
						failed.set(
							job.id,
							failures.map((failure) => this.explain(failure)),
						);
					else {
						passed.add(job.id);
						for (const id of dependantsOf(job.id)) {
							if (unmet.get(id)?.delete(job.id) && unmet.get(id)?.size === 0) start(jobs.get(id) as Job);
						}
					}
				}
			}
			return [...failed.values()].flat();
		} finally {
			for (const { controller } of running.values()) controller.abort(new Error("The run failed."));
			await Promise.all(running.values().map(({ done }) => done));
			await Promise.all(this.commands.keys().map((command) => command.stop()));
		}
	}

	private async runJob(job: Job, signal: AbortSignal): Promise<Failure[]> {
		// Waiting for its first turn does not count against the job's time.
		const end = once(() => Date.now() + (job.timeoutMinutes ?? Infinity) * 60_000);
		const minutesFor = (step: Step): number =>
			Math.min(step.timeoutMinutes, Math.max(0, end() - Date.now()) / 60_000);
		for (const group of job.groups) {
			const failures = (await Promise.all(group.map((step) => this.runStep(job, step, minutesFor, signal)))).flat();
			if (failures.length > 0) return failures;
		}
		return [];
	}

	private async runStep(
		job: Job,
		step: Step,
		minutesFor: (step: Step) => number,
		outer: AbortSignal,
	): Promise<Failure[]> {
		const attempt = async (signal: AbortSignal): Promise<Failure[]> => {
			const { steps } = this.state.job(job.id);
			const { attempts = 0, cost = 0 } = steps[step.key] ?? {};
			const record: StepRecord = { status: "running", attempts: attempts + 1, startedAt: Date.now(), ms: 0, cost };
			const save = (): void => {
				this.state.saveJob(job.id);
				this.emit("step", job, step, record);
			};
			steps[step.key] = record;
			save();
			const { status, summary } = await perform({ run: this, job, step, record, signal }).catch((error) => ({
				status: "fail",
				summary: errorMessage(error),
			}));
			const note = summary.slice(0, MAX_NOTE_CHARACTERS).toWellFormed();
			Object.assign(record, {
				status: status === "complete" ? "completed" : "failed",
				note,
				ms: Date.now() - record.startedAt,
			});
			this.live.delete(record);
			save();
			return status === "complete" ? [] : [{ job, step, note, isFault: status === "fix" }];
		};
		try {
			if (this.state.job(job.id).steps[step.key]?.status === "completed") return [];
			return await this.slots.run(() => withDeadline(minutesFor(step), outer, attempt), outer);
		} catch (error) {
			return [{ job, step, note: errorMessage(error), isFault: false }];
		}
	}

	/** Whether every failure is a check that may have another repair, which it then has. */
	private takeRepair(failures: Failure[], jobs: Map<string, Job>): boolean {
		const mayRepair = ({ step, isFault }: Failure): boolean =>
			isFault &&
			jobs.has(step.restartFrom ?? "") &&
			(this.repairs.get(step) ?? 0) < Number(step.env.FIX_LOOP_MAX_CYCLES ?? DEFAULT_REPAIRS);
		if (failures.length === 0 || !failures.every(mayRepair)) return false;
		for (const { step } of failures) this.repairs.set(step, (this.repairs.get(step) ?? 0) + 1);
		return true;
	}

	/** The last first, so that a crash never leaves a finished job after an unfinished one. */
	private reset(ids: string[], failures: Failure[]): void {
		const findings = Map.groupBy(failures, ({ step }) => step.restartFrom);
		for (const id of ids.toReversed()) {
			const record = this.state.job(id);
			for (const step of Object.values(record.steps)) step.status = "pending";
			record.feedback = findings
				.get(id)
				?.map(({ job, step, note }) => `${job.id} / ${step.label}: ${note}`)
				.join("\n\n");
			this.state.saveJob(id);
		}
		this.emit("repair", `Restarting from ${[...findings.keys()].join(", ")}.`);
	}

	private explain({ job, step, note }: Failure): string {
		const repairs = this.repairs.get(step);
		return `${job.id} / ${step.label}${repairs ? `, after ${repairs} ${repairs === 1 ? "repair" : "repairs"}` : ""}: ${note}`;
	}
}
