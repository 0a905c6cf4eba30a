import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { readPrompt } from "../../config/pack.ts";
import { completeWords, reportingErrors } from "../../session/commands/command.ts";
import type { Feature } from "../../session/features.ts";
import type { Session } from "../../session/session.ts";
import { isOpen } from "./goal.ts";
import { Pursuit } from "./pursuit.ts";
import { goalTools } from "./tools.ts";

const SUBCOMMANDS = ["status", "pause", "resume", "edit", "clear", "history"];

export default function goal(session: Session, startCtx: ExtensionContext): Feature {
	const pursuit = new Pursuit(session, startCtx);
	pursuit.restore(startCtx);
	const statement = (): string => {
		const { text, check } = pursuit.goal ?? {};
		return [`Goal: ${text}`, check && `It is complete only when this passes: ${check}`].filter(Boolean).join("\n");
	};

	session.minorModes.register({
		name: "goal",
		description: "The user's goal; off pauses it and ends the run",
		isFeature: true,
		prompt: () => `${readPrompt("goal")}\n\n${statement()}`,
		definitions: goalTools(session, pursuit),
		prepare(on, ctx, by) {
			// Otherwise the model could lift its own limits.
			if (on) throw new Error("Only the user starts a goal, with /goal or /goal resume.");
			pursuit.close(ctx, "paused", by === "model" ? "The agent paused it." : undefined);
		},
	});
	session.events.on("restate", (_ctx, lines) => {
		if (isOpen(pursuit.goal)) lines.push(`${statement()}\nThe goal is ${pursuit.goal.status}.`);
	});
	session.pi.registerCommand("goal", {
		description: `Work until a goal is met: [--tokens N] [--check "command"] text, or ${SUBCOMMANDS.join(", ")}`,
		getArgumentCompletions: completeWords(SUBCOMMANDS),
		handler: reportingErrors(async (argument, ctx) =>
			(await import("./command.ts")).goalCommand(session, pursuit, argument, ctx),
		),
	});
	const limit = Type.Integer({ minimum: 1, description: "a whole number above 0" });
	return { options: { maxTurns: limit, maxTokens: limit } };
}
