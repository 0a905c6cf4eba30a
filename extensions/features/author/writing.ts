import { isUtf8 } from "node:buffer";
import { existsSync, lstatSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withFileMutationQueue } from "@earendil-works/pi-coding-agent";
import { replaceControlCharacters } from "@earendil-works/pi-tui";
import { Type } from "typebox";
import { findPlaces, resolvePath } from "../../config/places.ts";
import { approves } from "../../session/approval.ts";
import { readEditable } from "../../session/files/editable.ts";
import { type Hunk, newSpans } from "../../session/files/hunks.ts";
import { digestOf } from "../../session/files/snapshots.ts";
import { applySplices, endingNear } from "../../session/files/splice.ts";
import { Text, toBytes } from "../../session/files/text.ts";
import { writeWhole } from "../../session/files/write-whole.ts";
import { TextDocument } from "../../session/viewer/document.ts";
import { MAX_SHOWN_CHARACTERS } from "../../session/viewer/layout.ts";
import { crop, type Picture } from "../../session/viewer/picture.ts";
import { paneFor } from "../../session/viewer/scene.ts";
import { Viewer } from "../../session/viewer/viewer.ts";
import { requireInRepository } from "./canvas.ts";
import { boxSchema, type Call, capability, needsImage, needsText, writes } from "./capability.ts";
import { findQuote, quoteFields } from "./reading.ts";

const CONTEXT_LINES = 3;
const versionOf = (content: Buffer): { digest: string; content: Buffer } => ({ digest: digestOf(content), content });

export const WRITING = [
	capability(
		"author_propose_replacement",
		"Show the user a change as a diff, and write it if they accept.",
		{ oldText: Type.String({ minLength: 1 }), newText: Type.String(), ...quoteFields },
		[needsText, writes, ({ ctx }) => !ctx.hasUI && "Nobody can accept a proposal in this session."],
		async (call, { oldText, newText, line }) => {
			const { session, ctx, canvas } = call;
			const document = canvas.document as TextDocument;
			if (!isUtf8(document.content))
				throw new Error("The file is not UTF-8. Use edit, which keeps its other bytes.");
			const range = findQuote(document, oldText, line);
			const before = new Text(document.content);
			const byteAt = (offset: number): number => {
				const index = document.lineAt(offset);
				const { start, end } = document.line(index);
				return offset > end
					? before.offset(index + 1)
					: before.offset(index) + Buffer.byteLength(document.text.slice(start, offset));
			};
			const bytes = toBytes(newText.replace(/\r?\n/g, endingNear(before, document.lineAt(range.start))));
			const {
				content,
				text: after,
				hunks,
			} = applySplices(before, [{ start: byteAt(range.start), end: byteAt(range.end), bytes }]);
			if (content.equals(document.content)) throw new Error("That changes nothing.");

			const { isAccepted, reason } = await review(call, wholeDiff(before, after, hunks));
			if (!isAccepted) return { status: "rejected", ...(reason && { reason }) };
			return withFileMutationQueue(canvas.path, async () => {
				const now = writes(call) || readEditable(requireInRepository(findPlaces(ctx.cwd), canvas.path));
				if (typeof now === "string") throw new Error(`Nothing was written: ${now}`);
				if (!now.equals(document.content))
					throw new Error(
						"Nothing was written: the file changed while the user was looking. Read it, and propose again.",
					);
				writeWhole(canvas.path, content);
				session.events.emit("fileChange", {
					ctx,
					tool: "author",
					path: canvas.path,
					before: versionOf(now),
					after: versionOf(content),
					hunks,
				});
				return { status: "accepted" };
			});
		},
	),
	capability(
		"author_crop",
		"Save a region as a new PNG file in the repository.",
		{ box: boxSchema, path: Type.String({ pattern: "\\.png$" }) },
		[needsImage, writes],
		({ session, ctx, canvas }, { box, path: written }) => {
			const picture = canvas.document as Picture;
			const wanted = resolvePath(ctx.cwd, written);
			if (!existsSync(dirname(wanted))) throw new Error(`The folder ${dirname(wanted)} does not exist.`);
			const path = join(requireInRepository(findPlaces(ctx.cwd), dirname(wanted)), basename(wanted));
			if (lstatSync(path, { throwIfNoEntry: false }))
				throw new Error(`${written} exists. A crop goes to a new file.`);
			const content = picture.encode(crop(picture, box));
			writeFileSync(path, content, { flag: "wx" });
			session.events.emit("fileChange", { ctx, tool: "author", path, before: null, after: versionOf(content) });
			return { path, width: box.width, height: box.height };
		},
	),
];

/** The user accepts what they have seen, so nothing of it is left out. */
function wholeDiff(before: Text, after: Text, hunks: Hunk[]): string {
	const lines = (text: Text, sign: string, start: number, end: number): string[] =>
		Array.from(
			{ length: Math.max(0, Math.min(end, text.count) - Math.max(0, start)) },
			(_, index) => sign + text.display(Math.max(0, start) + index),
		);
	const added = newSpans(hunks);
	const all = hunks.flatMap(({ start, end }, index) => [
		`@@ line ${start + 1}`,
		...lines(before, " ", start - CONTEXT_LINES, start).map((line) => line.slice(0, 200)),
		...lines(before, "-", start, end),
		...lines(after, "+", added[index]?.start ?? 0, added[index]?.end ?? 0),
		...lines(before, " ", end, end + CONTEXT_LINES).map((line) => line.slice(0, 200)),
	]);
	if (all.some(({ length }) => length > MAX_SHOWN_CHARACTERS))
		throw new Error("A line of this change is too long to show. Use edit.");
	return all.join("\n");
}

async function review(
	{ ctx, canvas, screen, signal }: Call,
	diff: string,
): Promise<{ isAccepted: boolean; reason?: string }> {
	const question = `Accept this change to ${replaceControlCharacters(canvas.name)}?`;
	if (ctx.mode !== "tui") return { isAccepted: await approves(ctx, question, diff, { signal }) };
	while (screen.isTyping && !signal?.aborted) await sleep(100);
	let verdict: { isAccepted: boolean; reason?: string } = { isAccepted: false };
	const decide = (viewer: Viewer, isAccepted: boolean, reason?: string): void => {
		verdict = { isAccepted, reason };
		viewer.close();
	};
	const pane = paneFor(new TextDocument(".diff", Buffer.from(diff)));
	const keys = [
		{ key: "y", label: "accept", run: (viewer: Viewer) => viewer.confirm("accept", () => decide(viewer, true)) },
		{
			key: "n",
			label: "reject",
			run: (viewer: Viewer) =>
				viewer.ask("Reject, with a reason if you like", (reason) => decide(viewer, false, reason)),
		},
	];
	await Viewer.show(ctx, () => ({ title: (theme) => theme.bold(question), pane, keys }), { asks: question, signal });
	return verdict;
}
