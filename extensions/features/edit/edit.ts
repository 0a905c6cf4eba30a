import type { AgentToolResult, EditToolDetails, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { realPath } from "../../config/places.ts";
import { describeChange } from "../../session/files/diff.ts";
import { readEditable } from "../../session/files/editable.ts";
import { header } from "../../session/files/hashline.ts";
import { covers, mergeSpans, newSpans, survivingSpans } from "../../session/files/hunks.ts";
import { PASTED_PREFIXES, pasteDetector } from "../../session/files/pasted.ts";
import { digestOf, type SnapshotDetails, snapshotDetails } from "../../session/files/snapshots.ts";
import { type Span, Text } from "../../session/files/text.ts";
import { writeWhole } from "../../session/files/write-whole.ts";
import type { Session } from "../../session/session.ts";
import { applyEdits } from "./apply.ts";
import { type EditInput, parseEdits, type TextEdit } from "./arguments.ts";
import { type Placement, placer } from "./place.ts";
import { excerpt, reportHunks } from "./report.ts";

export type EditDetails = Partial<EditToolDetails> & SnapshotDetails;

/** Reads, checks and writes without a pause, so that nothing else in this process can come between. */
export function editFile(
	{ snapshots, events }: Pick<Session, "snapshots" | "events">,
	ctx: ExtensionContext,
	file: string,
	input: EditInput,
): AgentToolResult<EditDetails> {
	const edits = parseEdits(input);
	const path = realPath(file);
	const content = readEditable(path);
	if (typeof content === "string") throw new Error(`Cannot edit ${input.path}: ${content}.`);
	const [text, digest] = [new Text(content), digestOf(content)];
	const known = snapshots.of(ctx, path);
	const snapshot = known.find(({ tag }) => tag === input.tag);

	const noSnapshot = input.tag ? `#${input.tag} is not a tag of this file` : "edits by line need a tag";
	const place = snapshot
		? placer(snapshots, snapshot, { path, digest, text })
		: (span: Span): Placement => ({ span, problem: noSnapshot });
	const placements = new Map(edits.flatMap((edit) => ("content" in edit ? [[edit, place(edit)] as const] : [])));
	const problems = new Set(placements.values().flatMap(({ problem }) => (problem ? [problem] : [])));
	if (problems.size > 0) {
		const { rows, shown } = excerpt(text, [...placements.values().map(({ span }) => span)]);
		const fresh = snapshots.show(ctx, path, content, shown, digest);
		const lead = `Nothing was written: ${[...problems].slice(0, 5).join("; ")}. The file has ${text.count} lines. Retry with this tag and these numbers:`;
		const message = [lead, header(input.path, fresh.tag), ...rows].join("\n");
		return { content: [{ type: "text", text: message }], details: snapshotDetails(fresh), isError: true };
	}

	const isPasted = pasteDetector(snapshots, ctx, path, text);
	for (const [index, edit] of edits.entries()) {
		if ("content" in edit ? isPasted(edit.content, edit.start) : isPasted(edit.newText, claimedLine(text, edit))) {
			throw new Error(`edits[${index}] ${PASTED_PREFIXES}.`);
		}
	}

	const placed = edits.map((edit) =>
		"content" in edit ? { ...edit, ...placements.get(edit)?.span, rank: edit.start } : edit,
	);
	const { content: written, text: after, hunks } = applyEdits(text, placed);
	if (written.equals(content)) throw new Error("The edits change nothing: the file already has this text.");
	const afterDigest = digestOf(written);
	const change = describeChange(input.path, text, after, hunks);
	writeWhole(path, written);

	snapshots.keep(path, digest, content);
	snapshots.recordStep(path, { from: digest, to: afterDigest, hunks });
	const shown = known.find((other) => other.digest === digest)?.shown ?? [];
	// The model knows a new line if it wrote all of it, or knew the line that it changed.
	const knew = mergeSpans([...shown, ...placements.values().map(({ span }) => span)]);
	const authored = newSpans(hunks).filter((_, index) => {
		const hunk = hunks[index] as Span;
		return hunk.start === hunk.end || covers(knew, hunk);
	});
	const next = snapshots.show(ctx, path, written, [...survivingSpans(shown, hunks), ...authored], afterDigest);
	events.emit("fileChange", {
		ctx,
		tool: "edit",
		path,
		before: { digest, content },
		after: { digest: afterDigest, content: written },
		hunks,
	});
	const stale =
		placements.size > 0 && snapshot?.digest !== digest ? [`The file had changed since #${input.tag}.`] : [];
	const report = [header(input.path, next.tag), ...stale, ...reportHunks(text, after, hunks)].join("\n");
	return { content: [{ type: "text", text: report }], details: { ...change, ...snapshotDetails(next) } };
}

/** The line that `newText` starts with the number of, if `oldText` does start on that line. */
function claimedLine(text: Text, { oldText, newText }: TextEdit): number | undefined {
	const line = Number.parseInt(newText, 10) - 1;
	return line >= 0 && text.display(line).includes(oldText.split(/\r?\n/, 1)[0] ?? "") ? line : undefined;
}
