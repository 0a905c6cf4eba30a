import { sectionText } from "../../selection/prompt.ts";
import type { End, Line } from "../../session/children/line.ts";
import { formatCost, formatDuration, oneLine } from "../../session/figures.ts";
import type { Run } from "./run.ts";

function stateOf({ record: { status, startedAt, endedAt = Date.now() }, isOpen }: Run): string {
	if (status === "queued" || status === "interrupted") return status;
	return isOpen
		? `running for ${formatDuration(Date.now() - startedAt)}`
		: `${status} after ${formatDuration(endedAt - startedAt)}`;
}

export function listRow(run: Run): string {
	const { id, name, cost, request } = run.record;
	return `${id}  ${name}  ${stateOf(run)}  ${formatCost(cost)}  ${oneLine(request.task)}`;
}

/** What the parent's model is told of a run that has ended. */
export function resultOf(run: Run): string {
	const { id, name, request, status, error, output, kept } = run.record;
	const tag = status === "completed" ? "result" : "partial";
	return [
		`Subagent ${id} (${name}) ${stateOf(run)}: ${oneLine(request.task)}`,
		error && `${error}${status === "interrupted" ? " The action restore continues it." : ""}`,
		output && `<${tag}>\n${sectionText(tag, output)}\n</${tag}>`,
		kept,
	]
		.filter(Boolean)
		.join("\n");
}

/** Empties an end's inbox. */
export function takeNotes({ inbox }: Line, end: End, sender: string): string[] {
	return inbox[end].splice(0).map(({ kind, text, requestId }) => {
		const heads = {
			message: `Message from ${sender}:`,
			steer: "New instructions:",
			question: `Question from ${sender}. Answer with intercom reply, requestId ${requestId}:`,
			reply: `Reply from ${sender} to ${requestId}:`,
		};
		return `${heads[kind]}\n<message>\n${sectionText("message", text)}\n</message>`;
	});
}
