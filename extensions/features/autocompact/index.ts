import {
	calculateContextTokens,
	DEFAULT_COMPACTION_SETTINGS,
	type ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../../config/diagnostic.ts";
import { matchesPattern } from "../../config/names.ts";
import type { Settings } from "../../config/settings.ts";
import { compactionEntries } from "../../session/compaction.ts";
import type { Feature } from "../../session/features.ts";
import { findModel, type Model, modelName } from "../../session/models.ts";
import { notify } from "../../session/output.ts";
import type { Session } from "../../session/session.ts";
import { subscription } from "../../session/subscription.ts";
import { type Checkpoint, keptBy, makeCheckpoint } from "./checkpoint.ts";

/** Shares of the point at which Pi would stop and compact. The last leaves time for its summary. */
const THRESHOLDS = { pass1: 0.5, pass2: 0.7, pass3: 0.85 };
const MAX_KEPT_SHARE = 0.2;

export default function autocompact(session: Session): Feature {
	const { pi } = session;
	let checkpoint: Checkpoint | undefined;
	let passesDone = 0;
	let running: Promise<void> | undefined;
	let cycle = new AbortController();

	const settings = (): NonNullable<NonNullable<Settings["modes"]>["autocompact"]> =>
		session.sources?.config.settings.modes?.autocompact ?? {};
	const isOn = (): boolean =>
		session.hasFeature("autocompact") &&
		settings().enabled !== false &&
		pi.getSettings().compaction?.enabled !== false;
	const room = (model: Model): { limit: number; keepTokens: number } => {
		const own = pi.getSettings().compaction;
		const { reserveTokens, keepRecentTokens } = {
			...DEFAULT_COMPACTION_SETTINGS,
			...own,
			...own?.modelOverrides?.[modelName(model)],
		};
		const override = settings().overrides?.find((other) =>
			[modelName(model), model.id].some((name) => matchesPattern(other.model, name)),
		);
		const limit = Math.min(model.contextWindow - reserveTokens, override?.tokens ?? Infinity);
		return { limit, keepTokens: Math.min(keepRecentTokens, limit * MAX_KEPT_SHARE) };
	};
	const reset = (): void => {
		cycle.abort();
		cycle = new AbortController();
		[checkpoint, passesDone, running] = [undefined, 0, undefined];
		applyAtTurnEnd(false);
	};

	const applyAtTurnEnd = subscription(() =>
		pi.on("turn_end", async (event, ctx) => {
			// Pi may yet retry a turn that failed.
			if (event.outcome !== "completed") return undefined;
			const isFirst = !event.entries.some(({ type }) => type === "compaction");
			const ready = checkpoint && isFirst && isOn() && keptBy(ctx, checkpoint) && checkpoint;
			const entries = ready ? await compactionEntries(session, ctx, ready.summary, ready.firstKeptEntryId) : [];
			reset();
			// A hook has objected, and would again.
			if (ready && entries.length === 0) passesDone = 3;
			return { entries: [...event.entries, ...entries] };
		}),
	);

	const runPass = async (ctx: ExtensionContext, current: Model, number: number): Promise<void> => {
		const { signal } = cycle;
		try {
			const { model: name, thinking } = settings();
			const model = name ? findModel(ctx, name, "modes.autocompact.model") : current;
			const made = await makeCheckpoint(pi, ctx, {
				number,
				previous: checkpoint,
				keepTokens: room(current).keepTokens,
				model,
				thinking,
				signal,
			});
			if (signal.aborted) return;
			checkpoint = made;
			// With nothing old enough to summarise, the pass has yet to happen.
			if (!made) passesDone = number - 1;
			applyAtTurnEnd(made?.isReady ?? false);
		} catch (error) {
			if (!signal.aborted)
				notify(ctx, `A checkpoint summary failed, and nothing has changed: ${errorMessage(error)}`);
		}
	};

	pi.on("message_end", ({ message }, ctx) => {
		if (message.role !== "assistant" || message.stopReason === "error" || message.stopReason === "aborted") return;
		if (running || checkpoint?.isReady || !ctx.model || !isOn()) return;
		const { limit } = room(ctx.model);
		const tokens = calculateContextTokens(message.usage) || (ctx.getContextUsage()?.tokens ?? 0);
		const { pass1, pass2, pass3 } = { ...THRESHOLDS, ...settings().thresholds };
		const number = [pass1, pass2, pass3].findLastIndex((share) => limit > 0 && tokens >= share * limit) + 1;
		if (number <= passesDone) return;
		passesDone = number;
		const pass = runPass(ctx, ctx.model, number).finally(() => {
			if (running === pass) running = undefined;
		});
		running = pass;
	});

	// The context can leap to Pi's own limit before a turn ends.
	pi.on("session_before_compact", async ({ customInstructions, preparation, reason, signal }, ctx) => {
		if (reason === "manual" || customInstructions || !ctx.model || !isOn()) return undefined;
		if (passesDone > 1)
			await Promise.race([running, new Promise((resolve) => signal.addEventListener("abort", resolve))]);
		const kept = checkpoint?.isReady && keptBy(ctx, checkpoint);
		if (!checkpoint || !kept || kept.tokens > room(ctx.model).limit * THRESHOLDS.pass2) return undefined;
		const { summary, firstKeptEntryId } = checkpoint;
		return { compaction: { summary, firstKeptEntryId, tokensBefore: preparation.tokensBefore } };
	});
	pi.on("session_compact", reset);
	pi.on("session_tree", reset);
	pi.on("session_shutdown", reset);
	session.events.on("compacted", reset);
	return {};
}
