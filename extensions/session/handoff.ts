import type { SessionShutdownEvent } from "@earendil-works/pi-coding-agent";
import type { Choice } from "../config/config.ts";
import type { Loadout } from "../selection/loadout.ts";

/** What a runtime leaves for the one that replaces it on a reload, `/new`, `/fork` or `/resume`. */
export interface Handoff {
	choice: Partial<Choice>;
	/** Stands in if the files have become invalid. */
	loadout: Loadout;
	/** The answers to the trust question that were not saved, by repository. */
	trustAnswers: Map<string, boolean>;
	hostMcp: boolean;
	/** After `resume`, the next session is a stored one, with a selection of its own. */
	reason: SessionShutdownEvent["reason"];
	startedHooks: Set<string>;
}

// Pi evaluates modules anew for each runtime, and a session that has no message yet has no file to read.
const KEY = Symbol.for("po-pack.handoff");
const slot = globalThis as { [KEY]?: Handoff };

export function leaveHandoff(handoff: Handoff): void {
	slot[KEY] = handoff;
}

export function takeHandoff(): Handoff | undefined {
	const handoff = slot[KEY];
	delete slot[KEY];
	return handoff;
}
