import type { ExtensionContext, ToolCallEvent, ToolCallEventResult } from "@earendil-works/pi-coding-agent";
import { approves } from "../../session/approval.ts";
import type { Session } from "../../session/session.ts";

const READERS = ["read", "grep", "find", "ls", "codemode", "tool_search"];
/** Judged call by call. */
const SHELLS = ["bash", "runs"];

/** The tools that stay while planning: Pi's readers, the shell, and those that declare themselves read-only. */
export function toolsForPlanning({ pi, features }: Session): string[] {
	// By their schemas, since another extension may have a tool of the same name.
	const own = features.toolsThatMayPlan().map(({ parameters }) => parameters);
	const allowed = pi
		.getAllTools()
		.filter(
			({ annotations, parameters }) =>
				own.includes(parameters) || (annotations?.readOnlyHint && !annotations.destructiveHint),
		);
	return [...READERS, ...SHELLS, ...allowed.map(({ name }) => name)];
}

/** Hiding a tool does not stop a script, or a model that remembers it. */
export async function guardCall(
	session: Session,
	ctx: ExtensionContext,
	{ toolName, input }: ToolCallEvent,
): Promise<ToolCallEventResult | undefined> {
	if (!toolsForPlanning(session).includes(toolName)) {
		return {
			block: true,
			reason: `Plan mode allows only tools that are known to be read-only, and ${toolName} is not.`,
		};
	}
	const { command, action } = input as Record<string, unknown>;
	// Po's own prefix, which only names the artifacts folder.
	const script = String(command).replace(/^export PO_ARTIFACTS='[^']*'; /, "");
	const doubt =
		toolName === "bash"
			? (await import("./read-only.ts")).doubtAbout(script)
			: toolName === "runs" && ["input", "stop"].includes(String(action)) && "it acts on a run";
	if (!doubt) return undefined;
	const subject = toolName === "bash" ? String(command) : JSON.stringify(input);
	if (await approves(ctx, `Run this in plan mode? Po asks because ${doubt}.`, subject, { signal: ctx.signal }))
		return undefined;
	return {
		block: true,
		reason: `In plan mode this needs the user's approval, because ${doubt}, and it did not get it.`,
	};
}
