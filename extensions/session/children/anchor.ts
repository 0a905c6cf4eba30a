import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Session } from "../session.ts";

export interface Parent {
	session: Session;
	ctx: ExtensionContext;
}

/** How work that outlives a reload reaches the session that it belongs to. */
export class Anchor {
	/** The latest runtime's. Only its plain data may be read, since that runtime may have ended. */
	session!: Session;
	private parent: Parent | undefined;
	private readonly waiting: ((parent: Parent) => void)[] = [];

	attach(session: Session, ctx: ExtensionContext): void {
		const parent = { session, ctx };
		this.session = session;
		this.parent = parent;
		session.pi.on("session_shutdown", () => {
			this.parent = undefined;
		});
		for (const action of this.waiting.splice(0)) action(parent);
	}

	/** Runs `action` now or, in the middle of a reload, when that is over. */
	use(action: (parent: Parent) => void): void {
		if (this.parent) action(this.parent);
		else this.waiting.push(action);
	}

	/** Rejects if `signal` comes first. */
	live(signal: AbortSignal): Promise<Parent> {
		return new Promise((resolve, reject) => {
			signal.throwIfAborted();
			const abandon = (): void => reject(signal.reason);
			signal.addEventListener("abort", abandon);
			this.use((parent) => {
				signal.removeEventListener("abort", abandon);
				resolve(parent);
			});
		});
	}
}
