import { hash } from "node:crypto";
import { dirname, isAbsolute, normalize } from "node:path";
import { workflowName } from "../../catalog/workflows.ts";
import { findCycle } from "../../config/cycle.ts";
import { readChecked } from "../../config/files.ts";
import { unknownName } from "../../config/names.ts";
import { realPath, resolvePath } from "../../config/places.ts";
import type { JobEntry, StepEntry, WorkflowFile } from "../../config/schema/workflow.ts";
import { below, type Locate, type YamlFile } from "../../config/yaml-file.ts";
import { oneLine } from "../../session/figures.ts";
import { fillScript } from "../../session/shell-text.ts";
import { enter, fill, type Scope } from "./scope.ts";

export interface Step extends Scope {
	/** Tells it from its job's other steps, even after some are added or moved. */
	key: string;
	label: string;
	kind: "shell" | "prompt";
	/** The script or the prompt, with its templates filled. */
	text: string;
	artifacts: string[];
	timeoutMinutes: number;
	restartFrom: string | undefined;
	at: Locate;
}

export interface Job {
	id: string;
	needs: string[];
	timeoutMinutes: number | undefined;
	/** One after the other. The steps of a group run together. */
	groups: Step[][];
	at: Locate;
}

export interface Workflow {
	name: string;
	path: string;
	/** Each after those that it needs. */
	jobs: Map<string, Job>;
	maxParallel: number;
	maxRuns: number;
	/** What the run's folder holds, for the steps' agents. */
	entries: NonNullable<WorkflowFile["run-directory"]>["entries"];
}

const MAX_STEPS = 10_000;
const MAX_STEPS_IN_A_JOB = 500;
const MAX_FILES = 50;
const DEFAULT_STEP_MINUTES = 60;

const list = (value: string | string[] | undefined): string[] => [value ?? []].flat();

/** Reads a workflow with its imports, and fills its templates. An error's message begins with the file and line. */
export async function readWorkflow(path: string, variables: Record<string, string>): Promise<Workflow> {
	const files = new Map<string, YamlFile<WorkflowFile>>();
	const { data, at } = await readWithImports(path, files, []);
	let scope: Scope = { env: variables, runConfig: {}, configAt: {}, systemPrompts: [], fixed: Object.keys(variables) };
	for (const file of files.values()) scope = enter(scope, file.data, file.at);

	const jobs = new Map<string, Job>();
	for (const file of files.values()) {
		for (const [id, entry] of Object.entries(file.data.jobs ?? {})) {
			const here = below(file.at, "jobs", id);
			if (jobs.has(id)) throw new Error(`${here()}: The job "${id}" is defined at ${jobs.get(id)?.at()} too.`);
			jobs.set(id, toJob(id, entry, scope, here));
		}
	}
	const count = jobs.values().reduce((total, { groups }) => total + groups.flat().length, 0);
	if (count === 0) throw new Error(`${at()}: The workflow has no jobs.`);
	if (count > MAX_STEPS) throw new Error(`${at("jobs")}: It has ${count} steps, and the limit is ${MAX_STEPS}.`);
	const entries = data["run-directory"]?.entries ?? [];
	for (const [index, entry] of entries.entries()) {
		for (const id of list(entry["produced-by"]))
			requireJob(jobs, id, below(at, "run-directory", "entries", index, "produced-by"));
	}
	return {
		name: workflowName(path),
		path,
		jobs: ordered(jobs),
		maxParallel: data["max-parallel"] ?? 8,
		maxRuns: data["max-workflows"] ?? Infinity,
		entries,
	};
}

/** The jobs that `start` leads to through `next`, itself included. */
export function reachable(start: string, next: (id: string) => Iterable<string>): Set<string> {
	const found = new Set([start]);
	for (const id of found) for (const other of next(id)) found.add(other);
	return found;
}

export function dependantsIn(jobs: Map<string, Job>): (id: string) => string[] {
	const edges = Map.groupBy(
		[...jobs.values()].flatMap(({ id, needs }) => needs.map((need) => ({ need, id }))),
		({ need }) => need,
	);
	return (id) => edges.get(id)?.map((edge) => edge.id) ?? [];
}

async function readWithImports(
	path: string,
	files: Map<string, YamlFile<WorkflowFile>>,
	importers: string[],
): Promise<YamlFile<WorkflowFile>> {
	const file = await readChecked("workflow", path);
	const chain = [...importers, realPath(path)];
	for (const [index, written] of list(file.data.imports).entries()) {
		const target = realPath(resolvePath(dirname(path), written));
		const at = (): string => file.at("imports", index);
		if (chain.includes(target)) throw new Error(`${at()}: The imports make a cycle through ${written}.`);
		if (files.size + chain.length > MAX_FILES) throw new Error(`${at()}: A workflow has at most ${MAX_FILES} files.`);
		if (!files.has(target))
			await readWithImports(target, files, chain).catch((error) =>
				Promise.reject(new Error(`${error.message}\nImported at ${at()}.`)),
			);
	}
	files.set(realPath(path), file);
	return file;
}

function toJob(id: string, entry: JobEntry, outer: Scope, at: Locate): Job {
	const own = enter(outer, entry, at);
	const scope = { ...own, env: { ...own.env, JOB_SYSTEM_PROMPT: own.systemPrompts.join("\n\n") } };
	const seen = new Map<string, number>();
	const toStep = (step: StepEntry, around: Scope, here: Locate): Step => {
		const written = [step.run, step.prompt, step.customRun?.prompt].filter((text) => text !== undefined);
		const [source] = written;
		if (source === undefined || written.length > 1)
			throw new Error(`${here()}: A step has exactly one of run, prompt and parallel.`);
		const inner = enter(around, step, here);
		const textAt = below(here, ["run", "prompt", "customRun"].find((key) => key in step) ?? "");
		const { script, env } = step.run
			? fillScript((slot) => fill(source, inner, textAt, (text) => slot({ text })))
			: { script: fill(source, inner, textAt), env: {} };
		if (!script.trim())
			throw new Error(`${textAt()}: This is empty. If it takes WORKFLOW_CONTEXT, give the run a prompt.`);
		const artifacts = list(step.artifacts).map((name) => normalize(fill(name, inner, below(here, "artifacts"))));
		const stray = artifacts.find((name) => isAbsolute(name) || /^(?:\.\.?|_po)(?:\/|$)/.test(name));
		if (stray) throw new Error(`${here("artifacts")}: The artifact "${stray}" must be a file in the run's folder.`);
		const name = step.name ?? hash("sha1", source).slice(0, 12);
		seen.set(name, (seen.get(name) ?? 0) + 1);
		return {
			...inner,
			env: { ...inner.env, ...env },
			key: `${seen.get(name)}:${name}`,
			label: oneLine(
				step.name ??
					source
						.trim()
						.split("\n", 1)[0]
						?.replace(/\$\{\{[^{}]*\}\}/g, "…") ??
					"",
				48,
			),
			kind: step.run ? "shell" : "prompt",
			text: script,
			artifacts,
			timeoutMinutes: step["timeout-minutes"] ?? entry["timeout-minutes"] ?? DEFAULT_STEP_MINUTES,
			restartFrom: step["restart-from"],
			at: here,
		};
	};
	const groups = entry.steps.map(({ parallel, ...step }, index) => {
		const here = below(at, "steps", index);
		if (!parallel) return [toStep(step, scope, here)];
		const stray = ["run", "prompt", "customRun", "artifacts"].find((key) => key in step);
		if (stray) throw new Error(`${here(stray)}: ${stray} belongs in one of the parallel steps.`);
		const shared = { "timeout-minutes": step["timeout-minutes"], "restart-from": step["restart-from"] };
		return parallel.map((member, place) =>
			toStep({ ...shared, ...member }, enter(scope, step, here), below(here, "parallel", place)),
		);
	});
	if (groups.flat().length > MAX_STEPS_IN_A_JOB)
		throw new Error(`${at("steps")}: A job has at most ${MAX_STEPS_IN_A_JOB} steps.`);
	return { id, needs: [...new Set(list(entry.needs))], timeoutMinutes: entry["timeout-minutes"], groups, at };
}

export function requireJob(jobs: Map<string, Job>, id: string, at: () => string): Job {
	const job = jobs.get(id);
	if (!job) throw new Error(`${at()}: ${unknownName("job", id, jobs.keys())}`);
	return job;
}

function ordered(jobs: Map<string, Job>): Map<string, Job> {
	const needsOf = (id: string): string[] => jobs.get(id)?.needs ?? [];
	for (const { needs, at } of jobs.values()) for (const id of needs) requireJob(jobs, id, below(at, "needs"));
	const cycle = findCycle(new Map(jobs.keys().map((id) => [id, needsOf(id)])));
	if (cycle)
		throw new Error(`${jobs.get(cycle[0] ?? "")?.at("needs")}: The jobs make a cycle: ${cycle.join(" needs ")}.`);
	for (const { id, groups } of jobs.values()) {
		for (const { restartFrom, at } of groups.flat()) {
			if (!restartFrom || restartFrom === id || needsOf(id).includes(restartFrom)) continue;
			requireJob(jobs, restartFrom, below(at, "restart-from"));
			if (!reachable(id, needsOf).has(restartFrom))
				throw new Error(
					`${at("restart-from")}: "${id}" does not come after "${restartFrom}", so it cannot restart from there.`,
				);
		}
	}
	const dependantsOf = dependantsIn(jobs);
	const waiting = new Map(jobs.values().map(({ id, needs }) => [id, needs.length]));
	const order = new Map(jobs.entries().filter(([, { needs }]) => needs.length === 0));
	for (const id of order.keys()) {
		for (const next of dependantsOf(id)) {
			waiting.set(next, (waiting.get(next) ?? 0) - 1);
			if (waiting.get(next) === 0) order.set(next, jobs.get(next) as Job);
		}
	}
	return order;
}
