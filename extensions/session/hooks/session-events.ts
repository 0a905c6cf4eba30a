import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { HookEvent } from "../../catalog/hooks.ts";
import type { Handoff } from "../handoff.ts";
import { isInspecting, launcherCall } from "../launch.ts";
import { hasMessages, lastReply, textOf } from "../messages.ts";
import { fail, notify } from "../output.ts";
import type { Session } from "../session.ts";
import { subscription } from "../subscription.ts";
import { type Answer, Dispatcher, hookMessage, hookName } from "./dispatcher.ts";
import { raiseToolEvents } from "./tool-events.ts";

const MAX_STOP_REFUSALS = 8;
/** A prompt waits this long for SessionStart hooks. What they say later goes with the next one. */
const START_WAIT_MS = 10_000;
const START_SOURCES: Record<string, string> = { new: "clear", resume: "resume", fork: "fork" };
const END_REASONS: Record<string, string> = { new: "clear", resume: "resume", quit: "prompt_input_exit" };

/** Raises Claude Code's events from Pi's. */
export function raiseHookEvents(session: Session, handoff: Handoff | undefined): void {
	const isSession = !isInspecting(session.args) && !launcherCall(session.args);
	const { pi } = session;
	const hooks = new Dispatcher(session);
	const run = (
		ctx: ExtensionContext,
		event: HookEvent,
		fields: Record<string, unknown>,
		matched?: string,
	): Promise<Answer[]> => hooks.run(ctx, hooks.hooksFor(event, matched ? [matched] : undefined), fields);
	/** Context for the next prompt. */
	let waiting: Answer[] = [];
	let starting: Promise<unknown> | undefined;
	let refusals = 0;
	const untilStarted = async (): Promise<void> => {
		if (starting) await Promise.race([starting, sleep(START_WAIT_MS, undefined, { ref: false })]);
		starting = undefined;
	};

	// A hook starts when its domain first comes on. One whose context was lost in a reload starts again.
	const started = new Set(handoff?.reason === "reload" ? handoff.startedHooks : []);
	let source: string | undefined = START_SOURCES[handoff?.reason ?? ""];
	session.events.on("loadout", (ctx) => {
		if (!isSession) return;
		source ??= !handoff && hasMessages(ctx) ? "resume" : "startup";
		const fresh = hooks.hooksFor("SessionStart").filter(({ id }) => !started.has(id));
		const due = hooks.hooksFor("SessionStart", [source]).filter((hook) => fresh.includes(hook));
		for (const { id } of fresh) started.add(id);
		for (const { id } of fresh.filter((hook) => !due.includes(hook) || hook.background)) session.startedHooks.add(id);
		const answers = hooks.run(ctx, due, { source }).then((all) => waiting.push(...all));
		if (due.length > 0) starting = Promise.all([starting, answers]);
		source = "startup";
	});
	for (const id of started) session.startedHooks.add(id);

	pi.on("input", async ({ text: prompt, streamingBehavior }, ctx) => {
		await untilStarted();
		const answers = await run(ctx, "UserPromptSubmit", { prompt });
		const refusal = answers.find(({ block, halt }) => block ?? halt);
		if (refusal) {
			fail(ctx, `${hookName(refusal.hook)} dropped the prompt: ${refusal.block ?? refusal.halt}`);
			if (ctx.mode === "tui") ctx.ui.setEditorText(prompt);
			return { action: "handled" };
		}
		waiting = waiting.filter(({ hook }) => hook.event !== "UserPromptSubmit");
		if (streamingBehavior) hooks.tell(answers.map(({ context }) => context));
		else waiting.push(...answers);
		return undefined;
	});

	pi.on("before_agent_start", async () => {
		await session.settled();
		await untilStarted();
		const live = waiting.filter(({ hook }) => session.loadout.hooks.some(({ id }) => id === hook.id));
		waiting = waiting.filter((answer) => !live.includes(answer));
		for (const { hook } of live) if (hook.event === "SessionStart") session.startedHooks.add(hook.id);
		return { message: hookMessage(live.map(({ context }) => context)) };
	});

	raiseToolEvents(session, hooks);

	const watchStops = subscription(() =>
		pi.on("agent_before_settle", async (event, ctx) => {
			if (event.outcome !== "completed" || event.continue) return undefined;
			const answers = await run(ctx, "Stop", {
				stop_hook_active: refusals > 0,
				last_assistant_message: textOf(lastReply(ctx)?.content),
			});
			const message = hookMessage(answers.map(({ hook, block }) => block && `${hookName(hook)} says: ${block}`));
			if (!message || answers.some(({ halt }) => halt)) return undefined;
			if (++refusals > MAX_STOP_REFUSALS)
				return void notify(
					ctx,
					`Stop hooks refused ${MAX_STOP_REFUSALS} times running, so Po lets the agent stop.`,
				);
			return { entries: [...event.entries, { type: "custom_message", ...message, display: true }], continue: true };
		}),
	);
	session.events.on("loadout", () => watchStops(hooks.hooksFor("Stop").length > 0));
	pi.on("agent_settled", () => {
		refusals = 0;
	});

	const preventsCompaction = async (ctx: ExtensionContext, trigger: string, instructions = ""): Promise<boolean> => {
		const answers = await run(ctx, "PreCompact", { trigger, custom_instructions: instructions }, trigger);
		const refusal = answers.find(({ block }) => block);
		if (refusal) notify(ctx, `${hookName(refusal.hook)} prevented compaction: ${refusal.block}`);
		return refusal !== undefined;
	};
	const afterCompaction = async (ctx: ExtensionContext, trigger: string, summary: string): Promise<void> => {
		await run(ctx, "PostCompact", { trigger, compact_summary: summary }, trigger);
		hooks.tell((await run(ctx, "SessionStart", { source: "compact" }, "compact")).map(({ context }) => context));
	};
	const triggerOf = (reason: string): string => (reason === "manual" ? "manual" : "auto");
	pi.on("session_before_compact", async ({ reason, customInstructions }, ctx) =>
		(await preventsCompaction(ctx, triggerOf(reason), customInstructions)) ? { cancel: true } : undefined,
	);
	pi.on("session_compact", ({ reason, compactionEntry }, ctx) =>
		afterCompaction(ctx, triggerOf(reason), compactionEntry.summary),
	);
	session.events.on("compacting", (ctx, objections) => objections.push(preventsCompaction(ctx, "auto")));
	session.events.on("compacted", (ctx, summary, followUps) => followUps.push(afterCompaction(ctx, "auto", summary)));

	pi.on("session_shutdown", async (event, ctx) => {
		const reason = END_REASONS[event.reason] ?? "other";
		if (isSession && event.reason !== "reload") await run(ctx, "SessionEnd", { reason }, reason);
		hooks.close();
	});
}
