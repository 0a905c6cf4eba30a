import { z } from "zod";
import { text, texts } from "./parts.ts";

const oneOrMore = z.union([text, texts]);
const minutes = z.number().positive().max(10_080);
const env = z.record(
	z.string().regex(/^[A-Za-z_]\w*$/, { error: "a variable's name" }),
	z.union([z.string(), z.number(), z.boolean()]),
);

const runConfig = z
	.strictObject({
		majorMode: text,
		minorModes: oneOrMore,
		profile: text,
		domains: oneOrMore,
		model: text,
		thinking: text,
		subagentModel: text,
		subagentThinking: text,
	})
	.partial();

/** What a step takes from its job, and a job from its workflow. */
const inherited = { env, runConfig, "system-prompt": z.string() };

const single = z
	.strictObject({
		name: text,
		run: text.describe("A bash script."),
		prompt: text.describe("The task of a session of its own."),
		customRun: z.strictObject({ prompt: text }).describe("The same as prompt."),
		artifacts: oneOrMore.describe("Files that the step must write in the run's folder."),
		"timeout-minutes": minutes,
		"restart-from": text.describe("The job to go back to if this check fails."),
		...inherited,
	})
	.partial();
const step = single.extend({ parallel: z.array(single).min(1).optional() });

const job = z
	.strictObject({ name: text, description: z.string(), needs: oneOrMore, "timeout-minutes": minutes, ...inherited })
	.partial()
	.extend({ steps: z.array(step).min(1) });

const entry = z
	.strictObject({ kind: text, description: z.string(), "produced-by": oneOrMore })
	.partial()
	.extend({ path: text });
const unused = z.unknown().describe("Of the original Po. It has no effect.");

export const workflowSchema = z
	.strictObject({
		name: text,
		description: z.string(),
		imports: oneOrMore.describe("Files whose jobs, env, runConfig and system-prompt this one starts from."),
		"max-parallel": z.int().min(1).max(128).describe("Steps at a time. The default is 8."),
		"max-workflows": z.int().positive().describe("Runs of this workflow at a time."),
		"run-directory": z.strictObject({ description: z.string().optional(), entries: z.array(entry) }),
		jobs: z.record(z.string().regex(/^\w[\w-]{0,99}$/, { error: "a name of letters, digits, _ and -" }), job),
		...inherited,
		tags: unused,
		on: unused,
		choices: unused,
		commands: unused,
	})
	.partial();

export type WorkflowFile = z.infer<typeof workflowSchema>;
export type JobEntry = z.infer<typeof job>;
export type StepEntry = z.infer<typeof step>;
export type RunConfig = z.infer<typeof runConfig>;
