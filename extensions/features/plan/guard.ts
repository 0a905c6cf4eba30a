import type {
	ExtensionAPI,
	ExtensionContext,
	ToolCallEvent,
	ToolCallEventResult,
} from "@earendil-works/pi-coding-agent";
import { inert, notify } from "../../session/output.ts";

const READERS = ["read", "grep", "find", "ls", "codemode", "tool_search"];
/** Judged call by call. */
const SHELLS = ["bash", "runs"];

/** The tools that stay while planning: Pi's readers, the shell, and those that declare themselves read-only. */
export function toolsForPlanning(pi: ExtensionAPI): string[] {
	const declared = pi
		.getAllTools()
		.filter(({ annotations }) => annotations?.readOnlyHint && !annotations.destructiveHint);
	return [...READERS, ...SHELLS, ...declared.map(({ name }) => name)];
}

/** Hiding a tool does not stop a script, or a model that remembers it. */
export async function guardCall(
	pi: ExtensionAPI,
	ctx: ExtensionContext,
	{ toolName, input }: ToolCallEvent,
): Promise<ToolCallEventResult | undefined> {
	if (!toolsForPlanning(pi).includes(toolName)) {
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
	if (ctx.hasUI && (await approves(ctx, toolName === "bash" ? String(command) : JSON.stringify(input), doubt)))
		return undefined;
	return {
		block: true,
		reason: `In plan mode this needs the user's approval, because ${doubt}, and it did not get it.`,
	};
}

async function approves(ctx: ExtensionContext, subject: string, doubt: string): Promise<boolean> {
	// The dialog cannot scroll, and the transcript can.
	const fits = ctx.mode !== "tui" || (subject.length < 400 && subject.split("\n").length < 6);
	if (!fits) notify(ctx, subject, "info");
	const question = `Run this in plan mode? Po asks because ${doubt}.\n\n${fits ? subject : "The command is long, and stands above."}`;
	return (
		(await ctx.ui.select(inert(question), ["No", "Yes"], { signal: ctx.signal, blockedKind: "permission" })) === "Yes"
	);
}
