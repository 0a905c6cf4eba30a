import type { Captured } from "../../../native/capture.ts";
import { optionalText } from "../../catalog/disk.ts";
import { attempt } from "../../config/diagnostic.ts";
import { isRecord } from "../../config/record.ts";

/** What a hook has said. Each text is present only if the hook asks for that. */
export interface Reply {
	block?: string;
	/** Why the user must approve the call. */
	ask?: string;
	/** Why the whole run must stop. */
	halt?: string;
	/** For the model. */
	context?: string;
	/** For the user. */
	message?: string;
	warning?: string;
	updatedInput?: Record<string, unknown>;
	updatedOutput?: unknown;
}

const MAX_TEXT = 10_000;
const PLAIN_OUTPUT_IS_CONTEXT = ["SessionStart", "UserPromptSubmit"];

/** Reads exit code and output by Claude Code's rules. */
export function parseReply(event: string, { code, stdout, stderr }: Captured): Reply {
	const isJson = stdout.trimStart().startsWith("{");
	const parsed: unknown = isJson ? attempt([], "", () => JSON.parse(stdout.trim())) : undefined;
	const json = isRecord(parsed) ? parsed : {};
	const specific = isRecord(json.hookSpecificOutput) ? json.hookSpecificOutput : {};
	const { permissionDecision: permission } = specific;
	const reason =
		capped(specific.permissionDecisionReason) ?? capped(json.reason) ?? capped(stderr) ?? "It gave no reason.";
	// Po has nothing to defer a call to.
	const blocks = code === 2 || json.decision === "block" || permission === "deny" || permission === "defer";
	const isContext = code === 0 && !parsed && PLAIN_OUTPUT_IS_CONTEXT.includes(event);
	const failure =
		code !== 0 && code !== 2 && `exited with code ${code}. ${stderr.trim().split("\n").at(-1)?.slice(0, 300)}`;
	return {
		block: blocks ? reason : undefined,
		ask: permission === "ask" ? reason : undefined,
		halt: json.continue === false ? (capped(json.stopReason) ?? reason) : undefined,
		context: capped(isContext ? stdout : specific.additionalContext),
		message: capped(json.systemMessage),
		warning: failure || (isJson && !parsed && !isContext ? "printed invalid JSON." : undefined),
		updatedInput: isRecord(specific.updatedInput) ? specific.updatedInput : undefined,
		updatedOutput: specific.updatedToolOutput ?? specific.updatedMCPToolOutput,
	};
}

function capped(value: unknown): string | undefined {
	const text = optionalText(value);
	return text && text.length > MAX_TEXT
		? `${text.slice(0, MAX_TEXT).toWellFormed()}\n[Cut at ${MAX_TEXT} characters.]`
		: text;
}
