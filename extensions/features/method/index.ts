import { Type } from "typebox";
import { attempt, errorMessage } from "../../config/diagnostic.ts";
import { readPrompt } from "../../config/pack.ts";
import { completeWords, reportingErrors } from "../../session/commands/command.ts";
import type { Feature } from "../../session/features.ts";
import { notify } from "../../session/output.ts";
import type { Session } from "../../session/session.ts";
import { findHub, hubIfOn, missingHub } from "./hub.ts";

export default function method(session: Session): Feature {
	const { pi, minorModes } = session;
	const hubPath = (): string | undefined => attempt([], "", () => findHub(session, session.refreshed()).path);

	minorModes.register({
		name: "method",
		description: "Work by the method's playbooks",
		isFeature: true,
		isUsersAlone: true,
		prompt: () => (hubPath() ? readPrompt("method") : ""),
		prepare: (on) => void (on && hubIfOn(session)),
	});
	pi.on("before_agent_start", (event, ctx) => {
		if (!minorModes.isOn("method")) return undefined;
		try {
			const content = missingHub(findHub(session, session.refreshed()), ctx, "prompt" in event ? event.prompt : "");
			return content ? { message: { customType: "po-method", content, display: false } } : undefined;
		} catch (error) {
			return void notify(ctx, `${errorMessage(error)} This run goes without the method.`);
		}
	});
	session.events.on("restate", (_ctx, lines) => {
		const path = minorModes.isOn("method") && hubPath();
		if (path) lines.push(`The method is on. If you no longer see its hub, read ${path}.`);
	});
	pi.registerCommand("method", {
		description: "Work by the method's playbooks: on, off, status, setup, or a task",
		getArgumentCompletions: completeWords(["on", "off", "status", "setup"]),
		handler: reportingErrors(async (argument, ctx) =>
			(await import("./command.ts")).methodCommand(session, argument, ctx),
		),
	});
	return { options: { hub: Type.String({ minLength: 1, description: "the name of a skill" }) } };
}
