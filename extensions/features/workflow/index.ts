import type { ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { type Static, Type } from "typebox";
import { findWorkflows } from "../../catalog/workflows.ts";
import { readPrompt } from "../../config/pack.ts";
import { markupText } from "../../selection/prompt.ts";
import { backgroundWork } from "../../session/background.ts";
import { complete, completeWords, reportingErrors } from "../../session/commands/command.ts";
import type { Feature } from "../../session/features.ts";
import { deliverNews, showAsText } from "../../session/news.ts";
import { footerNote } from "../../session/output.ts";
import { text, withoutBlanks } from "../../session/parameters.ts";
import type { Session } from "../../session/session.ts";
import { textResult } from "../../session/tools.ts";
import { Runs } from "./runs.ts";

const NOTICE_TYPE = "po-workflow";
const parameters = Type.Object({
	action: Type.Enum(["list", "run", "status", "stop", "resume"], { type: "string" }),
	name: text,
	prompt: text,
	id: text,
});
export type WorkflowInput = Static<typeof parameters>;

export default function workflow(session: Session, startCtx: ExtensionContext): Feature {
	const { pi } = session;
	const runs = (backgroundWork(startCtx).get("workflow") as Runs | undefined) ?? new Runs();
	backgroundWork(startCtx).set("workflow", runs);
	runs.anchor.attach(session, startCtx);

	const deliver = deliverNews(session, startCtx, {
		type: NOTICE_TYPE,
		hasNews: () => runs.untold.size > 0,
		async take() {
			const { summaryForModel } = await import("./report.ts");
			const ended = [...runs.untold.values()];
			runs.untold.clear();
			const wakes = ended.some(({ status }) => status !== "stopped");
			return ended.length > 0 ? { content: ended.map(summaryForModel).join("\n\n"), wakes } : undefined;
		},
		isAwaited: () => runs.going.size > 0,
	});
	const showNote = footerNote(startCtx, "po-workflow");
	const onChange = (): void => {
		deliver();
		showNote(runs.going.size > 0 ? `/workflow ${runs.going.size}` : undefined);
	};
	runs.on("change", onChange);
	onChange();
	pi.on("session_shutdown", () => void runs.off("change", onChange));
	showAsText(session, NOTICE_TYPE);

	let offered: ReturnType<typeof findWorkflows>["items"] | undefined;
	session.events.on("loadout", () => {
		offered = undefined;
	});
	const workflows = (): NonNullable<typeof offered> => {
		offered ??= session.sources ? findWorkflows(session.sources.config).items : [];
		return offered;
	};
	const tool: ToolDefinition<typeof parameters, undefined> = {
		name: "workflow",
		label: "workflow",
		description: readPrompt("workflow"),
		parameters,
		prepareArguments: withoutBlanks,
		exposure: "deferred",
		execute: async (_id, input, _signal, _onUpdate, ctx) =>
			textResult(await (await import("./tool.ts")).act({ session, ctx }, runs, input)),
	};
	pi.registerCommand("workflow", {
		description: "Watch the latest run, or list, run NAME [PROMPT], status, stop, resume",
		getArgumentCompletions: (argument) => {
			const [, head, word = ""] = /^(run\s+)(\S*)$/.exec(argument) ?? [];
			return head
				? complete(head, word, workflows())
				: completeWords(["list", "run", "status", "stop", "resume"])(argument);
		},
		handler: reportingErrors(async (argument, ctx) =>
			(await import("./command.ts")).workflowCommand({ session, ctx }, runs, argument),
		),
	});

	return {
		tools: [tool],
		section() {
			const lines = workflows().map(({ name, title, description }) =>
				markupText(`- ${JSON.stringify(name).slice(1, -1)}: ${description || title}`),
			);
			return lines.length > 0 ? [readPrompt("workflows"), ...lines].join("\n") : "";
		},
		async check() {
			const { readWorkflow } = await import("./definition.ts");
			for (const { path } of workflows())
				await readWorkflow(path, { WORKFLOW_CONTEXT: "prompt", WORKFLOW_RUN_DIR: "folder" });
		},
		workflows: {
			async check(ctx, stage, name, prompt) {
				const { checked, findFile } = await import("./launch.ts");
				const file = findFile(stage.sources.config, name, stage.home?.folder);
				await checked({ session, ctx }, stage, file, prompt);
				return file;
			},
			async run(ctx, stage, file, prompt, signal) {
				const [{ launch }, { summary }] = await Promise.all([import("./launch.ts"), import("./report.ts")]);
				const { run, finish } = await launch({ session, ctx }, stage, { file, prompt });
				const text = await finish(signal).then(() => summary(run.state));
				return run.state.status === "completed" ? { output: text } : { output: "", error: text };
			},
		},
	};
}
