import { existsSync } from "node:fs";
import { join } from "node:path";
import { isInside } from "../../catalog/disk.ts";
import { findWorkflows, repositoryWorkflows } from "../../catalog/workflows.ts";
import type { Config } from "../../config/config.ts";
import { attempt, errorMessage } from "../../config/diagnostic.ts";
import { unknownName } from "../../config/names.ts";
import { resolvePath, samePath } from "../../config/places.ts";
import { toChoice } from "../../selection/selection.ts";
import type { Parent } from "../../session/children/anchor.ts";
import type { Stage } from "../../session/children/stage.ts";
import type { Ended } from "../../session/deadline.ts";
import { newId } from "../../session/ids.ts";
import { modelName } from "../../session/models.ts";
import { holderOf, tryLock } from "../../session/store/lock.ts";
import { HOW_TO_TRUST } from "../../session/trust.ts";
import { type Cast, castSteps } from "./casting.ts";
import { readWorkflow, requireJob, type Step, type Workflow } from "./definition.ts";
import { Run } from "./run.ts";
import { type Header, RunState, runsFolder, storedRuns } from "./state.ts";

export interface Order {
	/** Without it, the run in `folder` is resumed. */
	file?: string;
	prompt?: string;
	folder?: string;
	job?: string;
}

/** A run that is checked and locked. `finish` must be called, and releases it. */
export interface Launched {
	run: Run;
	finish(signal: AbortSignal): Promise<Header>;
}

const MAX_PROMPT_CHARACTERS = 30_000;
const MAX_FAILURES_TOLD = 5;

/** The file of a workflow's name. With `cwd`, a path is taken too. */
export function findFile(config: Config, name: string, cwd?: string): string {
	const { items } = findWorkflows(config);
	const path = cwd && /\.ya?ml$/.test(name) && existsSync(resolvePath(cwd, name)) ? resolvePath(cwd, name) : undefined;
	const found =
		path ??
		(
			items.find((item) => [item.name, item.path].includes(name)) ??
			items.find((item) => item.title === name || item.path.endsWith(`/${name}`))
		)?.path;
	if (found) return found;
	throw new Error(
		[
			unknownName(
				"workflow",
				name,
				items.map((item) => item.name),
			),
			trustHint(config),
		]
			.join(" ")
			.trim(),
	);
}

export function trustHint({ places, trusted }: Config): string {
	return trusted || repositoryWorkflows(places.repository).length === 0
		? ""
		: `The repository is not trusted, so Po skipped its workflows. ${HOW_TO_TRUST}`;
}

function requireTrusted({ places, trusted }: Config, file: string): void {
	if (!trusted && isInside(places.repository, file) && !isInside(places.personal, file))
		throw new Error(`${file} is in a repository that is not trusted. ${HOW_TO_TRUST}`);
}

function variablesFor(prompt: string, folder: string): Record<string, string> {
	if (prompt.length > MAX_PROMPT_CHARACTERS)
		throw new Error(`A run's prompt has at most ${MAX_PROMPT_CHARACTERS} characters. Put the rest in a file.`);
	return { WORKFLOW_CONTEXT: prompt, WORKFLOW_RUN_DIR: folder };
}

export async function launch(parent: Parent, given: Stage, order: Order): Promise<Launched> {
	const { places } = given.sources.config;
	const id = newId();
	const state = new RunState(order.folder ?? join(runsFolder(places), id));
	const earlier = order.file && !state.exists ? undefined : state.header;
	const { file = earlier?.file ?? "", prompt = earlier?.prompt ?? "" } = order;
	requireTrusted(given.sources.config, file);
	if (earlier && !order.file && !samePath(earlier.repository, places.repository))
		throw new Error(`Run ${earlier.id} works in ${earlier.repository}. Resume it from there.`);
	const workflow = await readWorkflow(file, variablesFor(prompt, state.folder));
	if (earlier && (earlier.name !== workflow.name || earlier.prompt !== prompt))
		throw new Error(
			`${state.folder} holds a run of ${earlier.name} with another file or prompt. Use another folder.`,
		);
	const { model } = parent.ctx;
	const stage =
		earlier && !order.file
			? {
					...given,
					choice: toChoice(earlier.selection, `run ${earlier.id}`),
					model: parent.session.args.model ? undefined : earlier.model,
				}
			: {
					...given,
					model:
						given.model ??
						(model && parent.ctx.modelRegistry.hasConfiguredAuth(model) ? modelName(model) : undefined),
				};
	const run = new Run(workflow, state, stage, castSteps(parent, stage, workflow));
	const only = order.job === undefined ? undefined : requireJob(workflow.jobs, order.job, () => "--job");

	const releases: (() => void)[] = [];
	const release = (): void => {
		for (const letGo of releases) letGo();
	};
	try {
		const busy = (pid: number | undefined): Error =>
			new Error(`Run ${earlier?.id ?? id} is being run by process ${pid}.`);
		// A whole run excludes all else in its folder, and a single job only itself.
		const lock = state.path("locks", only ? `job-${only.id}.lock` : "run.lock");
		const jobHolder = only ? undefined : state.holder();
		const own = jobHolder === undefined ? tryLock(lock) : undefined;
		if (!own) throw busy(jobHolder ?? holderOf(lock));
		releases.push(own);
		const runHolder = only && holderOf(state.path("locks", "run.lock"));
		if (runHolder) throw busy(runHolder);
		const others =
			workflow.maxRuns === Infinity
				? []
				: storedRuns(places).filter(
						(other) => other.folder !== state.folder && other.holder() && other.header.name === workflow.name,
					);
		if (others.length >= workflow.maxRuns)
			throw new Error(
				`${workflow.name} allows ${workflow.maxRuns} at a time, and run ${others[0]?.header.id} is going.`,
			);
		if (!only && earlier) requireUnbrokenPast(run);
		for (const need of only?.needs ?? []) requireHandOver(run, need);
		const { majorMode, domains, profile, workspace } = stage.choice;
		state.saveHeader({
			id: earlier?.id ?? id,
			name: workflow.name,
			file,
			repository: places.repository,
			prompt,
			selection: {
				majorMode: majorMode.value,
				domains: domains.value,
				profile: profile.value,
				workspace: workspace.value,
			},
			model: stage.model,
			status: "running",
			startedAt: earlier?.startedAt ?? Date.now(),
			jobs: [...workflow.jobs.values()].map(({ id: job, needs, groups }) => ({
				id: job,
				needs,
				steps: groups.flat().map(({ key, label }) => ({ key, label })),
			})),
		});
	} catch (error) {
		release();
		throw error;
	}

	const finish = async (signal: AbortSignal): Promise<Header> => {
		const failures = await run
			.execute(only ? new Map([[only.id, only]]) : workflow.jobs, signal)
			.catch((error) => [errorMessage(error)]);
		const isWhole = attempt([], "", () => workflow.jobs.values().every((job) => run.isCompleted(job)));
		const cutShort = failures.length > 0 && signal.aborted && ((signal.reason as Partial<Ended>).status ?? "failed");
		const header: Header = {
			...state.header,
			status: cutShort || (failures.length > 0 ? "failed" : isWhole ? "completed" : "partial"),
			error: cutShort ? errorMessage(signal.reason) : failures.slice(0, MAX_FAILURES_TOLD).join("\n\n") || undefined,
			endedAt: Date.now(),
		};
		// If this cannot be saved, the run reads as interrupted, and its steps' records still hold.
		attempt([], "", () => state.saveHeader(header));
		release();
		return header;
	};
	return { run, finish };
}

/** A new step before finished ones would leave them out of date, and a finished step is never repeated. */
function requireUnbrokenPast({ workflow, state }: Run): void {
	const gaps = new Map<string, Step | undefined>();
	for (const { id, needs, groups } of workflow.jobs.values()) {
		let gap = needs.map((need) => gaps.get(need)).find(Boolean);
		for (const group of groups) {
			const finished = group.filter(({ key }) => state.job(id).steps[key]?.status === "completed");
			if (gap && finished[0])
				throw new Error(
					`${gap.at()}: This step has not run, and "${finished[0].label}", which comes after it, has. Undo the change, or start a new run.`,
				);
			gap ??= group.find((step) => !finished.includes(step));
		}
		gaps.set(id, gap);
	}
}

/** A job that another machine ran may have left only its artifacts. If its state is here too, that counts. */
function requireHandOver(run: Run, id: string): void {
	const job = requireJob(run.workflow.jobs, id, () => "needs");
	const absent = job.groups
		.flat()
		.flatMap(({ artifacts }) => artifacts)
		.filter((name) => !existsSync(join(run.state.folder, name)));
	if (absent.length > 0)
		throw new Error(`This job needs "${id}", whose artifacts are not in ${run.state.folder}: ${absent.join(", ")}.`);
	if (Object.keys(run.state.job(id).steps).length > 0 && !run.isCompleted(job))
		throw new Error(`This job needs "${id}", which has not completed.`);
}

/** Checks all that a run would. */
export async function checked(
	parent: Parent,
	stage: Stage,
	file: string,
	prompt: string,
): Promise<{ workflow: Workflow; castOf: (step: Step) => Cast }> {
	const { config } = stage.sources;
	requireTrusted(config, file);
	const workflow = await readWorkflow(file, variablesFor(prompt, join(runsFolder(config.places), "ID")));
	return { workflow, castOf: castSteps(parent, stage, workflow, { needsModel: false }) };
}
