import type { ExtensionContext, SessionBoundaryDraft } from "@earendil-works/pi-coding-agent";
import { runningWork } from "./background.ts";
import type { Session } from "./session.ts";

/** Says again, from stored state, what a summary may have dropped. */
export function restateAfterCompaction(session: Session): void {
	session.pi.on("session_compact", (_event, ctx) => {
		const message = restatement(session, ctx);
		if (message) session.pi.sendMessage(message, { triggerTurn: false });
	});
}

/**
 * The entries with which a `turn_end` handler compacts, or none if a hook objects. Pi raises no event for such a
 * compaction, so this does. With no `firstKeptEntryId`, the summary is all that stays.
 */
export async function compactionEntries(
	session: Session,
	ctx: ExtensionContext,
	summary: string,
	firstKeptEntryId: string | null,
): Promise<SessionBoundaryDraft[]> {
	const objections: Promise<boolean>[] = [];
	session.events.emit("compacting", ctx, objections);
	if ((await Promise.all(objections)).includes(true)) return [];
	const followUps: Promise<unknown>[] = [];
	session.events.emit("compacted", ctx, summary, followUps);
	await Promise.all(followUps);
	const message = restatement(session, ctx);
	return [
		{ type: "compaction", summary, firstKeptEntryId },
		...(message ? [{ type: "custom_message" as const, ...message }] : []),
	];
}

function restatement(
	session: Session,
	ctx: ExtensionContext,
): { customType: string; content: string; display: false } | undefined {
	const lines = runningWork(ctx).map(({ description }) => `Still running: ${description}`);
	session.events.emit("restate", ctx, lines);
	return lines.length > 0 ? { customType: "po-state", content: lines.join("\n"), display: false } : undefined;
}
