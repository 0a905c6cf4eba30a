import { mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { SessionManager, type ToolDefinition, truncateTail } from "@earendil-works/pi-coding-agent";
import { type Static, Type } from "typebox";
import { readPrompt } from "../../config/pack.ts";
import { sectionText } from "../../selection/prompt.ts";
import { Child } from "../../session/children/child.ts";
import { transcriptText } from "../../session/children/transcript.ts";
import type { Supervised } from "../../session/features.ts";
import { newId } from "../../session/ids.ts";
import { shellCall, shellSettings } from "../../session/shell.ts";
import { type AnyTool, textResult } from "../../session/tools.ts";
import type { Job, Step } from "./definition.ts";
import type { Run } from "./run.ts";
import type { StepRecord } from "./state.ts";

export interface Attempt {
	run: Run;
	job: Job;
	step: Step;
	record: StepRecord;
	signal: AbortSignal;
}

/** `fix` is a check that ran and found a fault. Any other failure is thrown. */
export type Verdict = { status: "complete" | "fix"; summary: string };

const MAX_REMINDERS = 3;
const TAIL = { maxLines: 60, maxBytes: 4000 };
const reportSchema = Type.Object({
	status: Type.Enum(["complete", "fix", "fail"], { type: "string" }),
	summary: Type.String(),
});

export async function perform(attempt: Attempt): Promise<Verdict> {
	const { run, step } = attempt;
	const paths = step.artifacts.map((name) => join(run.state.folder, name));
	for (const path of paths) mkdirSync(dirname(path), { recursive: true });
	// What an earlier attempt left may be half written, or the very thing that needs repair.
	const left = paths.map(versionOf);
	const missing = (): string[] => paths.filter((path, index) => [undefined, left[index]].includes(versionOf(path)));
	const verdict = await (step.kind === "shell" ? runShell(attempt) : runPrompt(attempt, missing));
	if (verdict.status === "complete" && missing().length > 0)
		throw new Error(`It did not write ${missing().join(", ")}.`);
	return verdict;
}

function versionOf(path: string): number | undefined {
	const stats = statSync(path, { throwIfNoEntry: false });
	if (!stats?.isDirectory()) return stats?.ctimeMs;
	const times = readdirSync(path, { recursive: true, encoding: "utf8" }).map(
		(name) => statSync(join(path, name), { throwIfNoEntry: false })?.ctimeMs ?? 0,
	);
	return times.length > 0 ? times.reduce((a, b) => Math.max(a, b)) : undefined;
}

async function runShell({ run, job, step, record, signal }: Attempt): Promise<Verdict> {
	const { session, ctx } = await run.stage.anchor.live(signal);
	const { commandPrefix = "" } = shellSettings(session.pi);
	const call = shellCall(session, ctx, { script: `${commandPrefix}\nset -eo pipefail\n${step.text}` });
	const env = {
		...run.castOf(step).loadout.env,
		...process.env,
		...step.env,
		WORKFLOW_FEEDBACK: run.state.job(job.id).feedback ?? "",
	};
	const runner = await session.features.require(session, ctx, "runner");
	if (!runner.supervise) throw new Error("Shell steps need the runner, which this system lacks.");
	const command: Supervised = await runner.supervise({ ...call, cwd: run.cwd, env, command: step.label });
	run.commands.set(command, job.id);
	run.live.set(record, command.recent);
	const code = await command.exit(signal);
	if (!command.isAlive()) run.commands.delete(command);
	record.log = relative(run.state.folder, run.state.path("logs", `${job.id}-${newId()}.log`));
	writeFileSync(join(run.state.folder, record.log), command.output(), { mode: 0o600 });
	signal.throwIfAborted();
	const tail = truncateTail(command.recent().trim(), TAIL).content;
	return code === 0
		? { status: "complete", summary: "" }
		: { status: "fix", summary: `It exited with code ${code}.\n${tail}`.trim() };
}

async function runPrompt(attempt: Attempt, missing: () => string[]): Promise<Verdict> {
	const { run, job, step, record, signal } = attempt;
	let report: Static<typeof reportSchema> | undefined;
	const transcript = SessionManager.create(run.cwd, run.state.path("logs"));
	record.log = relative(run.state.folder, transcript.getSessionFile() ?? "");
	run.live.set(record, () => transcriptText(transcript.getBranch()));
	const spec = {
		...run.stage,
		...run.castOf(step).spec,
		label: `${run.workflow.name}/${job.id}`,
		instructions: instructionsFor(run, step),
		env: step.env,
		transcript,
		signal,
		ownTools: [
			reportTool((given) => {
				if (given.status === "complete" && missing().length > 0)
					throw new Error(`First write ${missing().join(", ")}.`);
				report = given;
			}),
		],
		onUsage({ cost }: { cost: { total: number } }) {
			record.cost += cost.total;
		},
	};
	const { feedback } = run.state.job(job.id);
	const repair = feedback
		? `\n\nA later check failed. Repair what it found:\n<check>\n${sectionText("check", feedback)}\n</check>`
		: "";
	return Child.run(run.stage.anchor, spec, async (child) => {
		for (let reminders = 0; !report; reminders++) {
			if (reminders > MAX_REMINDERS) throw new Error(`Its agent did not report, after ${MAX_REMINDERS} reminders.`);
			const writing = missing().length > 0 ? `Write ${missing().join(", ")}. ` : "";
			const { error } = await child.prompt(
				reminders === 0 ? step.text + repair : `The step is not over. ${writing}Call step_done when it is.`,
			);
			if (error) throw new Error(error);
		}
		if (report.status === "fail") throw new Error(report.summary || "Its agent gave up.");
		return { status: report.status, summary: report.summary };
	});
}

export function reportTool(accept: (report: Static<typeof reportSchema>) => void): AnyTool {
	const tool: ToolDefinition<typeof reportSchema, undefined> = {
		name: "step_done",
		label: "step",
		description:
			"End this step. complete: it is done and verified. fix: earlier work has faults, which summary lists. fail: it cannot be done.",
		parameters: reportSchema,
		executionMode: "sequential",
		annotations: { readOnlyHint: true },
		async execute(_id, input) {
			accept(input);
			return { ...textResult("Reported. End your turn."), terminate: true };
		},
	};
	return tool;
}

export function instructionsFor({ workflow }: Pick<Run, "workflow">, { env, artifacts, systemPrompts }: Step): string {
	const { WORKFLOW_RUN_DIR: folder = "", WORKFLOW_CONTEXT: request } = env;
	const entries = workflow.entries.map(({ path, description = "" }) => `- ${path}: ${description}`);
	return [
		readPrompt("step"),
		[`The steps share files in ${folder}${entries.length > 0 ? ":" : "."}`, ...entries].join("\n"),
		artifacts.length > 0 && `You must write: ${artifacts.map((name) => join(folder, name)).join(", ")}`,
		request && `The run was started with:\n<request>\n${sectionText("request", request)}\n</request>`,
		...systemPrompts,
	]
		.filter(Boolean)
		.join("\n\n");
}
