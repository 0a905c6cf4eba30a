import {
	createEditToolDefinition,
	type ExtensionContext,
	isToolCallEventType,
	type ToolDefinition,
	withFileMutationQueue,
} from "@earendil-works/pi-coding-agent";
import { attempt } from "../../config/diagnostic.ts";
import { readPrompt } from "../../config/pack.ts";
import { resolvePath } from "../../config/places.ts";
import type { Feature } from "../../session/features.ts";
import { readEditable } from "../../session/files/editable.ts";
import { findPath } from "../../session/files/find-path.ts";
import { Text } from "../../session/files/text.ts";
import type { Session } from "../../session/session.ts";
import type { AnyTool } from "../../session/tools.ts";
import { editSchema, prepareArguments } from "./arguments.ts";
import type { EditDetails } from "./edit.ts";
import { hasPastedPrefixes, PASTED_PREFIXES, RECENT_FILES } from "./pasted.ts";

export default function edit(session: Session, { cwd }: ExtensionContext): Feature {
	const tool: ToolDefinition<typeof editSchema, EditDetails> = {
		...(createEditToolDefinition(cwd) as AnyTool),
		description: readPrompt("edit"),
		promptSnippet: "Edit a file by line numbers or by exact text",
		promptGuidelines: ["Use edit for targeted changes. Batch changes to one file in a single call."],
		parameters: editSchema,
		prepareArguments,
		// Queued before anything is awaited, so that calls on one file run in the order in which they were made.
		execute: (_id, input, signal, _onUpdate, ctx) =>
			withFileMutationQueue(resolvePath(ctx.cwd, input.path), async () => {
				const { editFile } = await import("./edit.ts");
				const file = await findPath(input.path, ctx);
				signal?.throwIfAborted();
				return editFile(session, ctx, file, input);
			}),
	};

	session.pi.on("tool_call", (event, ctx) => {
		if (!isToolCallEventType("write", event) || !session.hasFeature("edit") || !/^\d+\t/m.test(event.input.content))
			return;
		const path = resolvePath(ctx.cwd, event.input.path);
		const old = attempt([], path, () => readEditable(path));
		const versions = typeof old === "object" ? [new Text(old)] : [];
		const target = { start: 0, end: versions[0]?.count ?? 0 };
		const others = (): Buffer[] => session.snapshots.recentContents(RECENT_FILES);
		if (!hasPastedPrefixes(event.input.content, { path, versions, target, others })) return;
		return { block: true, reason: `content ${PASTED_PREFIXES}.` };
	});
	return { tools: [tool] };
}
