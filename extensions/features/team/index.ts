import type { ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { readPrompt } from "../../config/pack.ts";
import { backgroundWork } from "../../session/background.ts";
import { callView } from "../../session/call-view.ts";
import { completeWords, reportingErrors } from "../../session/commands/command.ts";
import type { Feature } from "../../session/features.ts";
import { showAsText } from "../../session/news.ts";
import { withoutBlanks } from "../../session/parameters.ts";
import type { Session } from "../../session/session.ts";
import { textResult } from "../../session/tools.ts";
import { connect, NOTICE_TYPE } from "./connect.ts";
import { intercomSchema, prepareSubagent, subagentSchema, teamOptions } from "./schemas.ts";
import { Team } from "./team.ts";

const RESULT_LINES_SHOWN = 12;

export default function teamFeature(session: Session, startCtx: ExtensionContext): Feature {
	const { pi, child } = session;
	const team = (backgroundWork(startCtx).get("team") as Team | undefined) ?? new Team(startCtx);
	backgroundWork(startCtx).set("team", team);

	const subagent: ToolDefinition<typeof subagentSchema, undefined> = {
		name: "subagent",
		label: "subagent",
		description: readPrompt("subagent"),
		parameters: subagentSchema,
		prepareArguments: prepareSubagent,
		renderCall: ({ action, id, message, requests }, theme) =>
			callView(theme, "subagent", [action, id, message], requests, ({ agent, task }) => [agent, task]),
		execute: async (_id, input, _signal, _onUpdate, ctx) =>
			textResult(await (await import("./actions.ts")).act({ session, ctx }, team, input)),
	};
	const intercom: ToolDefinition<typeof intercomSchema, undefined> = {
		name: "intercom",
		label: "intercom",
		description: readPrompt("intercom"),
		parameters: intercomSchema,
		prepareArguments: withoutBlanks,
		defaultActive: false,
		execute: async (_id, input) =>
			textResult((await import("./intercom.ts")).talk(team, child?.subagent?.line, input)),
	};
	connect(session, startCtx, team, intercom);
	showAsText(session, NOTICE_TYPE, RESULT_LINES_SHOWN);
	pi.registerCommand("team", {
		description: "Watch subagents: show, steer, stop, restore, clean",
		getArgumentCompletions: completeWords(["list", "show", "steer", "stop", "restore", "clean"]),
		handler: reportingErrors(async (argument, ctx) =>
			(await import("./command.ts")).teamCommand({ session, ctx }, team, argument),
		),
	});

	const mayDelegate = (): boolean => (child?.depth ?? 0) < team.limits.maxDepth;
	return {
		get tools() {
			return mayDelegate() ? [subagent, intercom] : [intercom];
		},
		options: teamOptions,
		mayPlan: [subagent, intercom],
		subagents: {
			async start(ctx, requests) {
				if (!session.tools.provides(subagent) || !pi.getAllTools().some(({ name }) => name === subagent.name))
					throw new Error("This session cannot start subagents.");
				return (await team.start({ session, ctx }, requests)).map(({ record }) => record);
			},
			async stop(id) {
				if (!team.list().some((run) => run.id === id))
					throw new Error(`Another session, or one of this one's subagents, started subagent ${id}. Stop that.`);
				await team.stop(team.findLive(id), "the parent");
			},
		},
	};
}
