import { createReadToolDefinition, type ReadToolDetails, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { attempt } from "../../config/diagnostic.ts";
import { realPath } from "../../config/places.ts";
import { MiB } from "../../config/text-file.ts";
import { readEditable } from "../../session/files/editable.ts";
import { findPath } from "../../session/files/find-path.ts";
import { header, numbered } from "../../session/files/hashline.ts";
import { type SnapshotDetails, snapshotDetails } from "../../session/files/snapshots.ts";
import type { Session } from "../../session/session.ts";

export type ReadTool = ToolDefinition<
	ReturnType<typeof createReadToolDefinition>["parameters"],
	(ReadToolDetails & SnapshotDetails) | undefined
>;

/** Has Pi's `read` choose the lines, from the very bytes that the tag names, and then numbers them. */
export async function readNumbered(
	{ snapshots }: Session,
	stock: ReadTool,
	...call: Parameters<ReadTool["execute"]>
): ReturnType<ReadTool["execute"]> {
	const [, { path, offset = 1, limit }, , , ctx] = call;
	const file = await findPath(path, ctx);
	const content = attempt([], file, () => readEditable(file));
	const isWindow = Number.isInteger(offset) && (limit === undefined || (Number.isInteger(limit) && limit > 0));
	// Every image format that Pi reads has a NUL in its header, and so counts as binary.
	if (typeof content !== "object" || !isWindow) return stock.execute(...call);

	const operations = {
		access: async () => {},
		readFile: async () => content,
		createReadStream: () => chunks(content),
	};
	const result = await createReadToolDefinition(ctx.cwd, { operations }).execute(...call);
	const { truncation } = result.details ?? {};
	if (truncation?.firstLineExceedsLimit) return result;

	const text = String(result.structuredContent);
	const lines = text.split("\n");
	const notice = lines.splice(truncation?.outputLines ?? limit ?? Infinity);
	// Pi counts what follows the final newline as a line.
	if (notice.length === 0 && lines.at(-1) === "") lines.pop();
	const start = Math.max(0, offset - 1);
	if (start === 0 && lines[0]) lines[0] = lines[0].replace(/^\uFEFF/, "");
	const rows = lines.map((line, index) => numbered(start + index, line.endsWith("\r") ? line.slice(0, -1) : line));
	const snapshot = snapshots.show(ctx, realPath(file), content, [{ start, end: start + lines.length }]);
	const body = rows.length > 0 ? rows : [start === 0 ? "(empty file)" : "(end of file)"];
	return {
		...result,
		content: [{ type: "text", text: [header(path, snapshot.tag), ...body, ...notice].join("\n") }],
		details: { ...result.details, ...snapshotDetails(snapshot) },
	};
}

async function* chunks(content: Buffer): AsyncGenerator<Buffer> {
	for (let at = 0; at < content.length; at += MiB) yield content.subarray(at, at + MiB);
}
