import {
	createEditToolDefinition,
	type ExtensionContext,
	type ToolDefinition,
	withFileMutationQueue,
} from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import { readPrompt } from "../../config/pack.ts";
import { resolvePath } from "../../config/places.ts";
import type { Feature } from "../../session/features.ts";
import { findPath } from "../../session/files/find-path.ts";
import type { Session } from "../../session/session.ts";
import type { AnyTool } from "../../session/tools.ts";
import { type EditInput, editSchema, prepareArguments } from "./arguments.ts";
import type { EditDetails } from "./edit.ts";

export default function edit(session: Session, { cwd }: ExtensionContext): Feature {
	const stock: AnyTool = createEditToolDefinition(cwd);
	const tool: ToolDefinition<typeof editSchema, EditDetails> = {
		...stock,
		description: readPrompt("edit"),
		promptSnippet: "Edit a file by line numbers or by exact text",
		promptGuidelines: ["Use edit for targeted changes. Batch changes to one file in a single call."],
		parameters: editSchema,
		prepareArguments,
		// Given the edits, Pi would preview them with its own matcher, and could show a change that is then refused.
		renderCall: ({ path }, ...view) => stock.renderCall?.({ path }, ...view) as Component,
		renderResult: (result, options, theme, view) =>
			stock.renderResult?.(result, options, theme, { ...view, args: { path: view.args.path } }) as Component,
		// Queued before anything is awaited, so that calls on one file run in the order in which they were made.
		execute: (_id, input, signal, _onUpdate, ctx) =>
			withFileMutationQueue(resolvePath(ctx.cwd, input.path), async () => {
				const { editFile } = await import("./edit.ts");
				const file = await findPath(input.path, ctx);
				signal?.throwIfAborted();
				return editFile(session, ctx, file, input);
			}),
	};
	return {
		tools: [tool],
		editsAsText: async (ctx, file, input) =>
			(await import("./as-text.ts")).editsAsText(session.snapshots, ctx, file, input as EditInput),
	};
}
