import { parseArgs } from "node:util";
import { findWorkflows } from "../../catalog/workflows.ts";
import type { Config } from "../../config/config.ts";
import { resolvePath } from "../../config/places.ts";
import type { Parent } from "../../session/children/anchor.ts";
import { commandWords } from "../../session/launch.ts";
import { inert, inertCode, notify, show } from "../../session/output.ts";
import { findFile, type Order, trustHint } from "./launch.ts";
import { stepLine, stepRows, summary } from "./report.ts";
import type { Run } from "./run.ts";
import type { Runs } from "./runs.ts";
import { RunState, storedRuns } from "./state.ts";

const USAGE = `workflow list
workflow run NAME|FILE [--prompt TEXT] [--dry-run] [--run-dir DIR [--job NAME]]
workflow status|resume|stop [ID | --run-dir DIR]`;
const OPTIONS = {
	prompt: { type: "string" },
	"dry-run": { type: "boolean" },
	"run-dir": { type: "string" },
	job: { type: "string" },
	help: { type: "boolean", short: "h" },
} as const;

export async function workflowCommand(parent: Parent, runs: Runs, argument: string): Promise<void> {
	const { ctx } = parent;
	const { values, positionals } = parseArgs({
		args: commandWords(argument),
		options: OPTIONS,
		allowPositionals: true,
	});
	const [action, subject, ...rest] = positionals;
	if (values.help) return show(ctx, USAGE);
	const stage = await runs.stageOf(parent);
	const { config } = stage.sources;
	const folder = values["run-dir"] && resolvePath(ctx.cwd, values["run-dir"]);
	const start = async (order: Order): Promise<void> => {
		const { run, done } = await runs.start(parent, stage, order, { onStart: ctx.hasUI ? undefined : printProgress });
		if (ctx.hasUI) {
			void done.then(({ status }) =>
				runs.anchor.use((now) => notify(now.ctx, summary(run.state), status === "failed" ? "warning" : "info")),
			);
			return show(ctx, `Started run ${run.state.header.id}. /workflow shows it.`);
		}
		process.once("SIGINT", () => void runs.stop(run.state).catch(() => {}));
		if (!["completed", "partial"].includes((await done).status)) process.exitCode = 1;
		await show(ctx, inertCode(summary(run.state)));
	};

	if (action === "run" && subject) {
		if (values.job && !folder)
			throw new Error("--job needs --run-dir, the folder with the artifacts of the jobs before it.");
		if (values.prompt !== undefined && rest.length > 0) throw new Error("Put the prompt in quotes.");
		const file = findFile(config, subject, ctx.cwd);
		const prompt = values.prompt ?? (rest.join(" ") || undefined);
		if (values["dry-run"])
			return show(ctx, inert(await (await import("./dry-run.ts")).dryRun(parent, stage, file, prompt)));
		return start({ file, prompt, folder, job: values.job });
	}
	const isBare = action === undefined;
	if (rest.length > 0 || Object.keys(values).some((key) => key !== "run-dir")) throw new Error(USAGE);
	if (action === "list" || (isBare && runs.going.size === 0 && storedRuns(config.places).length === 0))
		return show(ctx, inert(listing(config)));
	if (!isBare && !["status", "resume", "stop"].includes(action)) throw new Error(USAGE);
	const state = folder
		? new RunState(folder)
		: await runs.find(ctx.cwd, subject ?? (action === "resume" ? undefined : [...runs.going.keys()].at(-1)));
	if (!state.exists) throw new Error(`${state.folder} holds no run.`);
	if (action === "resume") return start({ folder: state.folder });
	if (action === "stop") return runs.stop(state);
	if (ctx.mode === "tui") return (await import("./browser.ts")).browse(parent, runs, state);
	await show(ctx, inertCode(summary(state, stepRows(state))));
}

export function listing(config: Config): string {
	const { items, diagnostics } = findWorkflows(config);
	const none =
		"There are no workflows. Put NAME.workflow.yml in automations/workflows, .po/workflows or ~/.po/workflows.";
	const lines = items.map(({ name, title, description }) => `${name}: ${description || title}`);
	return [lines.join("\n") || none, ...diagnostics.map(({ message }) => message), trustHint(config)]
		.filter(Boolean)
		.join("\n");
}

function printProgress(run: Run): void {
	console.error(`Run ${run.state.header.id} of ${inert(run.workflow.name)}`);
	run.on("step", (job, step, record) =>
		console.error(record.status === "running" ? `▸ ${job.id} / ${step.label}` : stepLine(job.id, step.label, record)),
	);
	run.on("repair", (text) => console.error(text));
}
