import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { compileMatcher, type Hook, type HookEvent } from "../../catalog/hooks.ts";
import { inert, notify } from "../output.ts";
import type { Session } from "../session.ts";
import type { Reply } from "./reply.ts";

export type Answer = Reply & { hook: Hook };

const SHOW_AFTER_MS = 500;
/** What plugins get in a subagent in place of a session's events, as in Claude Code. Rows of hooks.yaml get both. */
const IN_A_SUBAGENT: Partial<Record<HookEvent, HookEvent>> = {
	SessionStart: "SubagentStart",
	Stop: "SubagentStop",
	UserPromptSubmit: undefined,
	SessionEnd: undefined,
};

export function hookMessage(
	texts: (string | undefined)[],
): { customType: string; content: string; display: false } | undefined {
	const content = texts.filter(Boolean).join("\n\n");
	return content ? { customType: "po-hook", content, display: false } : undefined;
}

export function hookName({ event, plugin, file }: Hook): string {
	return `The ${event} hook of ${plugin?.id ?? file}`;
}

/** Finds and runs hooks, and acts on the parts of a reply that mean the same for every event. */
export class Dispatcher {
	private readonly session: Session;
	private readonly lifetime = new AbortController();

	constructor(session: Session) {
		this.session = session;
	}

	/** The live hooks for an event. With `names`, those whose matcher takes one of them. */
	hooksFor(event: HookEvent, names?: string[]): Hook[] {
		const { loadout, child } = this.session;
		const matching = (wanted: string | undefined, subjects?: string[]): Hook[] =>
			loadout.hooks.filter(
				(hook) =>
					hook.event === wanted &&
					!hook.obstacle &&
					(event.includes("ToolUse") || !hook.rule) &&
					(subjects?.some(compileMatcher(hook.matcher)) ?? true),
			);
		const hooks = matching(event, names);
		if (!child?.subagent || !Object.hasOwn(IN_A_SUBAGENT, event)) return hooks;
		const own = names?.includes("compact") ? [] : matching(IN_A_SUBAGENT[event], [child.subagent.type]);
		return [...hooks.filter(({ plugin }) => !plugin), ...own];
	}

	/** Rows run one by one, and then plugins' hooks together. A background hook is only started. */
	async run(ctx: ExtensionContext, hooks: Hook[], fields: object): Promise<Answer[]> {
		if (hooks.length === 0) return [];
		const { runHook } = await import("./run.ts");
		const { signal: lifetime } = this.lifetime;
		const ask = async (hook: Hook): Promise<Answer[]> => {
			// Once the runtime has ended, any use of its ctx throws.
			if (lifetime.aborted) return [];
			const signal = AbortSignal.any([lifetime, ...(ctx.signal && !hook.background ? [ctx.signal] : [])]);
			const answer = { ...(await runHook(this.session, ctx, hook, fields, signal)), hook };
			if (lifetime.aborted) return [];
			this.announce(ctx, answer);
			if (hook.background) this.deliverLate(answer);
			return [answer];
		};
		const start = async (hook: Hook): Promise<Answer[]> => {
			const answers = ask(hook);
			return hook.background ? [] : answers;
		};
		const key = `po-hook-${hooks[0]?.event}`;
		let isShown = false;
		const slow = setTimeout(() => {
			isShown = !lifetime.aborted;
			if (isShown) ctx.ui.setStatus(key, inert(`${hooks[0]?.event} hooks…`));
		}, SHOW_AFTER_MS);
		const answers: Answer[] = [];
		for (const row of hooks.filter(({ plugin }) => !plugin)) answers.push(...(await start(row)));
		answers.push(...(await Promise.all(hooks.filter(({ plugin }) => plugin).map(start))).flat());
		clearTimeout(slow);
		if (isShown && !lifetime.aborted) ctx.ui.setStatus(key, undefined);
		return answers;
	}

	/** Gives the model context without starting a turn. */
	tell(texts: (string | undefined)[]): void {
		const message = hookMessage(texts);
		if (message) this.session.pi.sendMessage(message, { triggerTurn: false });
	}

	/** Ends the hooks that still run. */
	close(): void {
		this.lifetime.abort();
	}

	private announce(ctx: ExtensionContext, { hook, message, warning, halt }: Answer): void {
		if (message) notify(ctx, message, "info");
		if (warning) notify(ctx, `${hookName(hook)} ${warning}`.trim());
		if (halt && !hook.background) notify(ctx, `${hookName(hook)} stopped the run: ${halt}`);
	}

	private deliverLate({ hook, block, context }: Answer): void {
		if (!this.session.loadout.hooks.some(({ id }) => id === hook.id)) return;
		const alarm = hook.background === "rewake" && block && hookMessage([`${hookName(hook)} says: ${block}`, context]);
		if (alarm)
			this.session.pi.sendMessage(
				{ ...alarm, display: true },
				{ triggerTurn: this.session.mayWake && !this.session.child },
			);
		else this.tell([context]);
	}
}
