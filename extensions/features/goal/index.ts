import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { readPrompt } from "../../config/pack.ts";
import { complete, reportingErrors } from "../../session/commands/command.ts";
import type { Feature } from "../../session/features.ts";
import type { Session } from "../../session/session.ts";
import { isOpen } from "./goal.ts";
import { Pursuit } from "./pursuit.ts";
import { goalTools } from "./tools.ts";

const SUBCOMMANDS = ["status", "pause", "resume", "edit", "clear", "history"];
const PAUSED_BY_MODEL = "The agent paused it.";

export default function goal(session: Session, startCtx: ExtensionContext): Feature {
	const pursuit = new Pursuit(session);
	pursuit.restore(startCtx);
	const statement = (): string => {
		const { text, check } = pursuit.goal ?? {};
		return [`Goal: ${text}`, check && `It is complete only when this passes: ${check}`].filter(Boolean).join("\n");
	};

	session.minorModes.register({
		name: "goal",
		description: "Keep working on the goal that the user has set",
		isFeature: true,
		prompt: () => `${readPrompt("goal")}\n\n${statement()}`,
		definitions: goalTools(session, pursuit),
		prepare(on, ctx, by) {
			const { goal: current } = pursuit;
			if (!on) return pursuit.close(ctx, "paused", by === "model" ? PAUSED_BY_MODEL : undefined);
			if (!isOpen(current)) throw new Error("There is no goal. The user sets one with /goal.");
			// Otherwise the model could lift its own limits.
			if (by === "model" && current.note !== PAUSED_BY_MODEL) throw new Error("Only the user can resume this goal.");
			pursuit.update(ctx, {
				...current,
				status: "active",
				note: undefined,
				base: by === "user" ? current.used : current.base,
			});
		},
	});
	session.events.on("restate", (_ctx, lines) => {
		if (isOpen(pursuit.goal)) lines.push(`${statement()}\nThe goal is ${pursuit.goal.status}.`);
	});
	session.pi.registerCommand("goal", {
		description: `Work until a goal is met: [--tokens N] [--check "command"] text, or ${SUBCOMMANDS.join(", ")}`,
		getArgumentCompletions: (word) =>
			complete(
				"",
				word,
				SUBCOMMANDS.filter((name) => name.startsWith(word)).map((name) => ({ name })),
			),
		handler: reportingErrors(async (argument, ctx) =>
			(await import("./command.ts")).goalCommand(session, pursuit, argument, ctx),
		),
	});
	const limit = Type.Integer({ minimum: 1, description: "a whole number above 0" });
	return { options: { maxTurns: limit, maxTokens: limit } };
}
