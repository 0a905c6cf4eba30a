import {
	type ExtensionAPI,
	type ExtensionContext,
	estimateTokens,
	findCutPoint,
	generateSummaryWithUsage,
	type ProjectedSessionEntry,
} from "@earendil-works/pi-coding-agent";
import { readPrompt } from "../../config/pack.ts";
import type { Model } from "../../session/models.ts";

/** A summary of all that precedes an entry. */
export interface Checkpoint {
	summary: string;
	firstKeptEntryId: string;
	/** The compaction that it builds on. After another one, it is void. */
	baseId: string | undefined;
	isReady: boolean;
}

export interface Pass {
	number: number;
	previous: Checkpoint | undefined;
	keepTokens: number;
	model: Model;
	thinking: ReturnType<ExtensionAPI["getThinkingLevel"]> | undefined;
	signal: AbortSignal;
}

const VERDICT = /(?:^|\n)[^\w\n]*READY\W*(yes|no)\W*$/i;

/** What would stay beside the checkpoint's summary, or nothing if it is of another branch or compaction. */
export function keptBy(ctx: ExtensionContext, checkpoint: Checkpoint): { tokens: number } | undefined {
	const live = liveContext(ctx);
	const { entries } = live;
	const start = firstKeptIndex(live, checkpoint);
	if (start < 0) return undefined;
	return { tokens: messagesOf(entries.slice(start)).reduce((total, message) => total + estimateTokens(message), 0) };
}

/** Extends the previous checkpoint to all but the newest messages. Throws if the summary is empty or cut off. */
export async function makeCheckpoint(
	pi: ExtensionAPI,
	ctx: ExtensionContext,
	pass: Pass,
): Promise<Checkpoint | undefined> {
	const live = liveContext(ctx);
	const { entries, base } = live;
	const kept = pass.previous ? firstKeptIndex(live, pass.previous) : -1;
	const previous = kept < 0 ? undefined : pass.previous;
	const sources = entries.map(({ sourceEntry }) => sourceEntry);
	const start = Math.max(0, kept);
	const cut = findCutPoint(sources, start, sources.length, pass.keepTokens).firstKeptEntryIndex;
	const messages = messagesOf(entries.slice(start, cut));
	const firstKeptEntryId = sources[cut]?.id;
	if (messages.length === 0 || !firstKeptEntryId)
		return previous && { ...previous, isReady: previous.isReady || pass.number === 3 };

	const { model, signal } = pass;
	const { modelRegistry } = ctx;
	const stream: Parameters<typeof generateSummaryWithUsage>[9] = (...request) => {
		const events = modelRegistry.streamSimple(...request);
		// A summary that is thrown away was paid for too.
		void events.result().then(({ usage }) => {
			if (!signal.aborted) pi.appendUsage({ kind: "autocompact", provider: model.provider, model: model.id, usage });
		});
		return events;
	};
	const focus = pass.number === 2 ? readPrompt("checkpoint") : undefined;
	const earlier = previous?.summary ?? base?.summary;
	const { text } = await generateSummaryWithUsage(
		messages,
		model,
		undefined,
		undefined,
		undefined,
		signal,
		focus,
		earlier,
		pass.thinking,
		stream,
	);
	const summary = text.replace(VERDICT, "").trim();
	if (!summary) throw new Error("The summary is empty.");
	const isReady = pass.number === 3 || (pass.number === 2 && VERDICT.exec(text)?.[1]?.toLowerCase() === "yes");
	return { summary, firstKeptEntryId, baseId: base?.id, isReady };
}

/** The latest compaction, and the entries that the model sees after its summary. */
function liveContext({ sessionManager }: ExtensionContext): {
	entries: ProjectedSessionEntry[];
	base: { id: string; summary: string } | undefined;
} {
	const { entries } = sessionManager.buildSessionProjection();
	const [base] = entries.flatMap(({ sourceEntry, messages }) =>
		sourceEntry.type === "compaction" && messages.length > 0 ? [sourceEntry] : [],
	);
	return { entries: entries.filter(({ sourceEntry }) => sourceEntry.type !== "compaction"), base };
}

/** -1 if the checkpoint is void. */
function firstKeptIndex({ entries, base }: ReturnType<typeof liveContext>, checkpoint: Checkpoint): number {
	return base?.id === checkpoint.baseId
		? entries.findIndex(({ sourceEntry }) => sourceEntry.id === checkpoint.firstKeptEntryId)
		: -1;
}

function messagesOf(entries: ProjectedSessionEntry[]): ProjectedSessionEntry["messages"] {
	return entries.flatMap(({ messages }) => messages.filter(({ role }) => role !== "system"));
}
