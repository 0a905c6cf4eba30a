import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type {
	AgentBeforeSettleEvent,
	AgentBeforeSettleEventResult,
	ExtensionContext,
	UsageRecord,
} from "@earendil-works/pi-coding-agent";
import { attempt, type Diagnostic } from "../../config/diagnostic.ts";
import { runningWork } from "../../session/background.ts";
import { isInspecting } from "../../session/launch.ts";
import { footerNote, notify } from "../../session/output.ts";
import type { Session } from "../../session/session.ts";
import { subscription } from "../../session/subscription.ts";
import { type Goal, goalEntry, isOpen, type Usage } from "./goal.ts";
import { recordGoal } from "./history.ts";

const DEFAULT_LIMITS: Usage = { turns: 200, tokens: 2_000_000 };
const MAX_IDLE_TURNS = 3;
const SAVE_EVERY_TURNS = 5;
/** A server never ends, so a goal that waits for background work looks up after this long. */
const MAX_SLEEP_MS = 15 * 60_000;
const CONTINUE = {
	customType: "po-goal",
	content: "The goal is still open. Continue, or call goal_complete or goal_blocked.",
	display: true,
} as const;

/** Keeps the agent at the session's goal, and enforces its limits whatever the model does. */
export class Pursuit {
	goal: Goal | undefined;
	private readonly session: Session;
	private readonly watchSettling: (on: boolean) => void;
	/** Each call with its result. Only one that is new is progress. */
	private readonly seen = new Set<string>();
	private readonly showNote: (text: string | undefined) => void;
	private idleTurns = 0;
	/** The run that worked on the goal must not go on without its limits. */
	private mustStop = false;
	private wasRestored = false;
	private alarm: NodeJS.Timeout | undefined;

	constructor(session: Session, startCtx: ExtensionContext) {
		this.showNote = footerNote(startCtx, "po-goal", "warning");
		const { pi } = session;
		this.session = session;
		this.watchSettling = subscription(() =>
			pi.on("agent_before_settle", (event, ctx) => this.beforeSettling(event, ctx)),
		);
		pi.on("input", ({ source }) => {
			if (source === "extension") return;
			this.idleTurns = 0;
			this.mustStop = false;
			session.mayWake = true;
		});
		pi.on("message_end", ({ message }) => {
			if (this.goal?.status !== "active" || message.role !== "assistant") return;
			this.count(message.usage, 1);
			// Pi retries a failed request, and that is no turn of the model's.
			if (message.stopReason !== "error") this.idleTurns++;
		});
		session.events.on("childUsage", (usage) => this.count(usage, 0));
		pi.on("tool_result", ({ toolName, input, content }) => {
			if (this.goal?.status !== "active" || toolName.startsWith("goal_")) return;
			const key = hash("sha1", JSON.stringify([toolName, input, content]));
			if (!this.seen.has(key)) this.idleTurns = 0;
			this.seen.add(key);
		});
		pi.on("turn_start", (_event, ctx) => {
			if (this.alarm) this.follow();
			if (this.pauseIfSpent(ctx) || this.mustStop) ctx.abort();
			else if (this.goal?.status === "active" && this.goal.used.turns % SAVE_EVERY_TURNS === SAVE_EVERY_TURNS - 1)
				goalEntry.append(pi, this.goal);
		});
		pi.on("agent_settled", ({ aborted }, ctx) => {
			if (this.goal?.status === "active" && aborted) this.close(ctx, "paused", "You interrupted it.");
			if (this.goal?.status === "active") goalEntry.append(pi, this.goal);
			this.mustStop = false;
		});
		pi.on("session_shutdown", () => clearTimeout(this.alarm));
		pi.on("session_tree", (_event, ctx) => {
			this.restore(ctx);
			this.review(ctx);
		});
		session.events.on("loadout", (ctx) => this.review(ctx));
	}

	restore(ctx: ExtensionContext): void {
		const problems: Diagnostic[] = [];
		this.goal = attempt(problems, "", () => goalEntry.latest(ctx));
		for (const { message } of problems) notify(ctx, message);
		this.wasRestored = true;
		this.follow();
	}

	limits({ tokenLimit }: Goal): Usage {
		const { maxTurns = DEFAULT_LIMITS.turns, maxTokens = DEFAULT_LIMITS.tokens } = this.session.featureConfig("goal");
		return { turns: Number(maxTurns), tokens: tokenLimit ?? Number(maxTokens) };
	}

	/** Makes `goal` the session's, in the state that it has. */
	update(ctx: ExtensionContext, goal: Goal): void {
		this.goal = goal;
		this.idleTurns = 0;
		this.mustStop = !ctx.isIdle() && (goal.status === "paused" || goal.status === "cleared");
		if (goal.status !== "active") this.seen.clear();
		goalEntry.append(this.session.pi, goal);
		const problems: Diagnostic[] = [];
		attempt(problems, "", () => recordGoal(ctx.cwd, goal));
		for (const { message } of problems) notify(ctx, `The goal history cannot be saved: ${message}`);
		const { minorModes } = this.session;
		const note =
			ctx.hasUI && goal.status === "active" && !minorModes.isOn("goal") && minorModes.cacheNote(ctx, "goal");
		if (note) notify(ctx, `The goal is on.${note}`, "info");
		minorModes.set(ctx, "goal", goal.status === "active");
		this.follow();
	}

	close(ctx: ExtensionContext, status: Exclude<Goal["status"], "active">, note?: string): void {
		if (!this.goal) return;
		this.update(ctx, { ...this.goal, status, note });
		const hint = isOpen(this.goal) ? " /goal resume continues it." : "";
		notify(ctx, `The goal is ${status}.${note ? ` ${note}` : ""}${hint}`, hint ? "warning" : "info");
	}

	private count({ input, output, cacheWrite }: UsageRecord["usage"], turns: number): void {
		if (this.goal?.status !== "active") return;
		const { used } = this.goal;
		this.goal = {
			...this.goal,
			used: { turns: used.turns + turns, tokens: used.tokens + input + output + cacheWrite },
		};
	}

	/** A restored goal has no run. Unless it was asleep, the next prompt must not set it going unasked. */
	private review(ctx: ExtensionContext): void {
		const isDue = this.wasRestored && this.goal?.status === "active" && !isInspecting(this.session.args);
		this.wasRestored = false;
		if (isDue && this.isWaiting(ctx)) this.sleep();
		else if (isDue) this.close(ctx, "paused", "Its run was cut short.");
	}

	private isWaiting(ctx: ExtensionContext): boolean {
		return runningWork(ctx).some(({ startedAt }) => startedAt >= (this.goal?.startedAt ?? 0));
	}

	/** The work's end wakes the agent. */
	private sleep(): void {
		clearTimeout(this.alarm);
		this.alarm = setTimeout(() => this.session.pi.sendMessage(CONTINUE, { triggerTurn: true }), MAX_SLEEP_MS).unref();
		this.showNote("goal waiting");
	}

	private follow(): void {
		const { goal } = this;
		clearTimeout(this.alarm);
		this.alarm = undefined;
		this.session.mayWake = !isOpen(goal) || goal.status === "active";
		this.watchSettling(goal?.status === "active");
		this.showNote(isOpen(goal) && goal.status !== "active" ? `goal ${goal.status}` : undefined);
	}

	private pauseIfSpent(ctx: ExtensionContext): boolean {
		if (this.goal?.status !== "active") return false;
		const { used, base } = this.goal;
		const limits = this.limits(this.goal);
		const spent = (["turns", "tokens"] as const).find((unit) => used[unit] - base[unit] >= limits[unit]);
		const note = spent
			? `It reached its limit of ${limits[spent].toLocaleString("en-US")} ${spent}.`
			: this.idleTurns >= MAX_IDLE_TURNS && `${MAX_IDLE_TURNS} turns made no progress.`;
		if (note) this.close(ctx, "paused", note);
		return Boolean(note);
	}

	private async beforeSettling(
		event: AgentBeforeSettleEvent,
		ctx: ExtensionContext,
	): Promise<AgentBeforeSettleEventResult | undefined> {
		if (event.outcome === "error") this.close(ctx, "paused", "The provider gave an error.");
		if (event.outcome !== "completed" || event.continue || ctx.hasPendingMessages() || this.pauseIfSpent(ctx))
			return undefined;
		if (this.session.minorModes.isOn("plan")) return void this.close(ctx, "paused", "No plan has been approved.");
		if (this.isWaiting(ctx) && ctx.hasUI) return void this.sleep();
		// Headless, Pi would exit.
		for (const end = Date.now() + MAX_SLEEP_MS; this.isWaiting(ctx) && Date.now() < end; ) await sleep(100);
		return { entries: [...event.entries, { type: "custom_message", ...CONTINUE }], continue: true };
	}
}
