import { createBashToolDefinition, type ExtensionContext, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { readPrompt } from "../../config/pack.ts";
import { findPlaces } from "../../config/places.ts";
import { backgroundWork } from "../../session/background.ts";
import { reportingErrors } from "../../session/commands/command.ts";
import type { Feature } from "../../session/features.ts";
import { showAsText } from "../../session/news.ts";
import type { Session } from "../../session/session.ts";
import { type AnyTool, textResult } from "../../session/tools.ts";
import { bashSchema, runsSchema } from "./schemas.ts";
import type { Supervisor } from "./supervisor.ts";
import { NOTICE_TYPE, reportRuns } from "./wake.ts";

const DEFAULT_BACKGROUND_AFTER_SECONDS = 60;

export default function runner(session: Session, startCtx: ExtensionContext): Feature {
	const { pi } = session;
	const options = { backgroundAfterSeconds: Type.Number({ exclusiveMinimum: 0, description: "a number above 0" }) };
	// Supervision rests on process groups and signals, so Windows keeps Pi's bash.
	if (process.platform === "win32") return { options };

	const existing = (): Supervisor | undefined => backgroundWork(startCtx).get("runner") as Supervisor | undefined;
	const fromBeforeReload = existing();
	if (fromBeforeReload) reportRuns(session, startCtx, fromBeforeReload);
	const supervisor = async (): Promise<Supervisor> => {
		const [{ Supervisor }, { runsFolder }] = await Promise.all([import("./supervisor.ts"), import("./records.ts")]);
		const found = existing();
		if (found) return found;
		const made = new Supervisor(runsFolder(findPlaces(startCtx.cwd).personal));
		backgroundWork(startCtx).set("runner", made);
		reportRuns(session, startCtx, made);
		return made;
	};

	const stock: AnyTool = createBashToolDefinition(startCtx.cwd);
	const stockOutput = (stock.outputSchema as Type.TObject).properties;
	const bash: ToolDefinition<typeof bashSchema, undefined> = {
		...stock,
		description: readPrompt("bash"),
		parameters: bashSchema,
		prepareArguments: undefined,
		outputSchema: Type.Object({
			...stockOutput,
			exit_code: Type.Optional(Type.Number()),
			run_id: Type.Optional(Type.String()),
		}),
		async execute(id, input, signal, onUpdate, ctx) {
			const configured = session.featureConfig("runner").backgroundAfterSeconds;
			const backgroundAfterSeconds = Number(configured ?? DEFAULT_BACKGROUND_AFTER_SECONDS);
			const call = {
				input,
				scripted: session.snapshots.isScripted(id),
				backgroundAfterSeconds,
				signal,
				onUpdate,
				ctx,
			};
			return (await import("./bash.ts")).runBash(session, await supervisor(), call);
		},
	};
	const runs: ToolDefinition<typeof runsSchema, undefined> = {
		name: "runs",
		label: "runs",
		description: readPrompt("runs"),
		parameters: runsSchema,
		async execute(_id, input, signal) {
			const text = await (await import("./runs.ts")).runAction(await supervisor(), input, signal);
			return textResult(text);
		},
	};

	showAsText(session, NOTICE_TYPE);
	pi.registerCommand("runs", {
		description: "Show background runs: logs ID, stop ID, background",
		handler: reportingErrors(async (argument, ctx) =>
			(await import("./command.ts")).runsCommand(existing(), argument, ctx),
		),
	});
	return {
		tools: [bash, runs],
		options,
		supervise: async (launch) => (await import("./supervised.ts")).supervise(await supervisor(), launch),
		check: async () => (await import("./check.ts")).checkRunner(startCtx.cwd),
	};
}
