import { isDeepStrictEqual } from "node:util";
import type { ExtensionContext, ToolCallEvent, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../config/record.ts";
import { findNewPath, findPath } from "../files/find-path.ts";
import { textOf } from "../messages.ts";
import type { Session } from "../session.ts";

type Fields = Record<string, unknown>;

/** A call, or one part of an edit, as Claude Code would give it to a hook. */
export interface ToolView {
	input: Fields;
	/** Takes a hook's `updatedInput` back into the call. */
	update(input: Fields): void;
}

export async function viewsOf(session: Session, ctx: ExtensionContext, call: ToolCallEvent): Promise<ToolView[]> {
	const input = call.input as Fields;
	const view = (first: Fields, apply: (updated: Fields) => void): ToolView => ({
		input: first,
		update(updated) {
			if (!isDeepStrictEqual(updated, this.input)) apply(updated);
			this.input = updated;
		},
	});
	const replace = (fields: Fields): void => {
		for (const key of Object.keys(input)) delete input[key];
		Object.assign(input, fields);
	};
	if (call.toolName === "bash") {
		const { timeout, background, ...rest } = input;
		const claude = {
			...rest,
			...(Boolean(timeout) && { timeout: Number(timeout) * 1000 }),
			...(background === true && { run_in_background: true }),
		};
		return [
			view(claude, ({ timeout: ms, run_in_background, ...own }) =>
				replace({ ...own, timeout: Number(ms) / 1000 || undefined, background: run_in_background }),
			),
		];
	}
	if (!["read", "write", "edit"].includes(call.toolName)) return [view({ ...input }, replace)];

	const { path, ...rest } = input;
	const existing = call.toolName === "write" ? undefined : await findPath(String(path), ctx).catch(() => undefined);
	const file_path = existing ?? (await findNewPath(String(path), ctx));
	if (call.toolName !== "edit")
		return [view({ ...rest, file_path }, ({ file_path: moved, ...own }) => replace({ ...own, path: moved ?? path }))];
	// Another extension's edit may take anything.
	const edits = Array.isArray(input.edits) && input.edits.length > 0 ? (input.edits as Fields[]) : [{}];
	const feature =
		session.hasFeature("edit") && !session.tools.rival("edit") ? session.features.get("edit") : undefined;
	const asText = (await feature?.editsAsText?.(ctx, file_path, input)) ?? edits;
	return asText.map(({ oldText: old_string, newText: new_string }, index) =>
		view({ file_path, old_string, new_string, replace_all: false }, (updated) => {
			input.path = updated.file_path ?? path;
			edits[index] = { oldText: updated.old_string, newText: updated.new_string };
		}),
	);
}

export function responseOf(result: ToolResultEvent, { input }: ToolView): unknown {
	if (result.toolName === "bash") return { stdout: textOf(result.content), stderr: "", interrupted: false };
	if (result.toolName.startsWith("mcp__")) return result.content;
	return { filePath: input.file_path, success: true, content: textOf(result.content) };
}

/** Takes a hook's `updatedToolOutput`, in the shape of `responseOf` or as text. A script must not see the old one either. */
export function replaceOutput(
	{ toolName, structuredContent }: ToolResultEvent,
	output: unknown,
): Pick<ToolResultEvent, "content" | "structuredContent"> {
	const parts = isRecord(output) ? [output.stdout, output.stderr, output.content] : [output].flat();
	const texts = parts.map((part) => (isRecord(part) ? part.text : part)).filter((part) => typeof part === "string");
	const text = texts.length > 0 ? texts.join("") : JSON.stringify(output);
	const keepsShape = toolName === "bash" && isRecord(structuredContent);
	return {
		content: [{ type: "text", text }],
		structuredContent: keepsShape ? { ...structuredContent, output: text } : undefined,
	};
}
