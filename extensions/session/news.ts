import type { ExtensionContext, SessionBoundaryDraft } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { inertCode } from "./output.ts";
import type { Session } from "./session.ts";
import { subscription } from "./subscription.ts";

export interface News {
	content: string;
	/** Whether it is reason to start or go on with a run. */
	wakes: boolean;
}

export interface NewsSource {
	/** The type of its messages. */
	type: string;
	hasNews(): boolean;
	/** Takes all the news, which must then reach the session. */
	take(): News | undefined | Promise<News | undefined>;
	/** Whether a session that ends with its run must wait for more. It is asked each time that the wait goes on. */
	isAwaited?(): boolean;
	onWait?(): void;
}

/** News that comes within this time shares one wake-up. It is also how often a busy Pi is asked again. */
const GATHER_MS = 100;

/** Shows messages of `type` as they are, less the tags that are for the model. Pi would read them as Markdown. */
export function showAsText({ pi }: Session, type: string, maxLines = Infinity): void {
	pi.registerMessageRenderer(type, ({ content }, { expanded }, theme) => {
		const lines = inertCode(String(content))
			.split("\n")
			.filter((line) => !/^<\/?(?:result|partial|message)>$/.test(line));
		const hidden = expanded ? 0 : lines.length - maxLines;
		if (hidden > 1) lines.splice(maxLines, hidden, theme.fg("muted", `… ${hidden} more lines`));
		return new Text(lines.join("\n"), 1, 1, (text) => theme.bg("customMessageBg", text));
	});
}

/**
 * Tells the model what background work has to say, once. Call the result whenever the source changes. News is not
 * queued ahead, because a tool call of the running turn may yet tell the same.
 */
export function deliverNews(session: Session, ctx: ExtensionContext, source: NewsSource): () => void {
	const { pi } = session;
	const idles = session.idles(ctx);
	let timer: NodeJS.Timeout | undefined;
	let attached = true;
	let endWait = (): void => {};

	const take = async (): Promise<
		{ message: { customType: string; content: string; display: true }; wakes: boolean } | undefined
	> => {
		const news = attached && source.hasNews() ? await source.take() : undefined;
		if (!news || !attached) return undefined;
		const message = { customType: source.type, content: news.content, display: true } as const;
		return { message, wakes: news.wakes && session.mayWake };
	};
	const tell = async (mayWake: boolean): Promise<void> => {
		const notice = await take();
		if (notice) pi.sendMessage(notice.message, { triggerTurn: mayWake && notice.wakes });
	};
	// As an entry, since Esc empties the queue that a message would wait in.
	const atBoundary = async (event: { entries: SessionBoundaryDraft[]; continue: boolean; outcome: string }) => {
		const notice = await take();
		onChange();
		if (!notice) return undefined;
		return {
			entries: [...event.entries, { type: "custom_message" as const, ...notice.message }],
			continue: event.continue || (notice.wakes && event.outcome === "completed"),
		};
	};
	const tellAtTurnEnd = subscription(() => pi.on("turn_end", atBoundary));
	const waitBeforeEnding = subscription(() =>
		pi.on("agent_before_settle", async (event) => {
			if (event.outcome !== "completed" || event.continue) return undefined;
			while (attached && !session.child?.signal.aborted && !source.hasNews() && source.isAwaited?.()) {
				const { promise, resolve } = Promise.withResolvers<void>();
				endWait = resolve;
				source.onWait?.();
				await promise;
			}
			return atBoundary(event);
		}),
	);
	const onChange = (): void => {
		if (!attached) return;
		endWait();
		tellAtTurnEnd(source.hasNews());
		waitBeforeEnding(!idles && source.isAwaited !== undefined && (source.hasNews() || source.isAwaited()));
		if (timer || !idles || !source.hasNews()) return;
		timer = setTimeout(() => {
			timer = undefined;
			if (ctx.isIdle()) void tell(true);
			else onChange();
		}, GATHER_MS).unref();
	};

	// Pi's abort does not reach a handler that waits.
	session.child?.signal.addEventListener("abort", () => endWait());
	pi.on("before_agent_start", async () => ({ message: (await take())?.message }));
	pi.on("agent_settled", ({ aborted }) => (aborted ? tell(false) : undefined));
	pi.on("session_shutdown", () => {
		attached = false;
		clearTimeout(timer);
		endWait();
	});
	return onChange;
}
