import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

/** Something that a feature keeps going between turns. */
export interface BackgroundWork {
	/** What has yet to end, and will wake the agent then. */
	running(): { description: string; startedAt: number }[];
	end(): Promise<void>;
}

// A reload evaluates every module anew, and the work must go on.
const KEY = Symbol.for("po-pack.background");
const slot = globalThis as { [KEY]?: Map<string, Map<string, BackgroundWork>> };

/** A session's background work, by the feature that owns it. */
export function backgroundWork({ sessionManager }: ExtensionContext): Map<string, BackgroundWork> {
	slot[KEY] ??= new Map();
	const work = slot[KEY].get(sessionManager.getSessionId()) ?? new Map();
	slot[KEY].set(sessionManager.getSessionId(), work);
	return work;
}

export function runningWork(ctx: ExtensionContext): ReturnType<BackgroundWork["running"]> {
	return [...backgroundWork(ctx).values()].flatMap((work) => work.running());
}

/** Ends the work with its session, even if the feature that started it is no longer on. */
export function endWorkWithSession(pi: ExtensionAPI): void {
	pi.on("session_shutdown", async ({ reason }, ctx) => {
		if (reason === "reload") return;
		const work = [...backgroundWork(ctx).values()];
		slot[KEY]?.delete(ctx.sessionManager.getSessionId());
		await Promise.all(work.map((item) => item.end()));
	});
}
