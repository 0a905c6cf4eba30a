import { type ExtensionContext, truncateTail } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { errorMessage } from "../../config/diagnostic.ts";
import type { Session } from "../../session/session.ts";
import { shellCall, shellSettings } from "../../session/shell.ts";
import { type AnyTool, textResult } from "../../session/tools.ts";
import type { Pursuit } from "./pursuit.ts";

const CHECK_TIMEOUT_SECONDS = 1800;

export function goalTools(session: Session, pursuit: Pursuit): AnyTool[] {
	const closing = (name: string, description: string, field: string, status: "complete" | "blocked"): AnyTool => ({
		name,
		label: name.replace("_", " "),
		description,
		parameters: Type.Object({ [field]: Type.String() }),
		exposure: "model-only",
		executionMode: "sequential",
		annotations: { readOnlyHint: true },
		async execute(_id, input: Record<string, string>, signal, _onUpdate, ctx) {
			const { goal } = pursuit;
			if (goal?.status !== "active") throw new Error("No goal is active.");
			if (status === "complete" && session.minorModes.isOn("plan"))
				throw new Error("Plan mode is on. Submit your plan first.");
			if (status === "complete" && goal.check) await runCheck(session, ctx, goal.check, signal);
			if (pursuit.goal?.id !== goal.id || pursuit.goal.check !== goal.check)
				throw new Error("The user has changed the goal.");
			pursuit.close(ctx, status, input[field]);
			return textResult(`The goal is ${status}.`);
		},
	});
	return [
		closing("goal_complete", "End the goal once all of it is done and verified.", "summary", "complete"),
		closing("goal_blocked", "Stop work on the goal because it cannot go on without the user.", "reason", "blocked"),
	];
}

async function runCheck(
	session: Session,
	ctx: ExtensionContext,
	check: string,
	signal: AbortSignal | undefined,
): Promise<void> {
	const { capture } = await import("../../../native/capture.ts");
	const { commandPrefix = "" } = shellSettings(session.pi);
	const refusal = (why: string): Error => new Error(`The goal is not complete: its check \`${check}\` ${why}`);
	const { code, stdout, stderr } = await capture({
		...shellCall(session, ctx, { script: `${commandPrefix}\n${check}` }),
		timeoutSeconds: CHECK_TIMEOUT_SECONDS,
		signal,
	}).catch((error) => Promise.reject(refusal(`${errorMessage(error)}.`)));
	const tails = [stdout, stderr].map((text) => truncateTail(text.trim(), { maxLines: 60, maxBytes: 4000 }).content);
	if (code !== 0) throw refusal(`exited with code ${code}.\n${tails.join("\n").trim()}`);
}
