import { existsSync, unwatchFile, watchFile } from "node:fs";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../../config/diagnostic.ts";
import { notify } from "../../session/output.ts";
import type { Session } from "../../session/session.ts";
import type { Scheduler } from "./scheduler.ts";

const WATCH_MS = 2000;
/** A timer stands still while the machine sleeps, so it is never set for long. */
const MAX_WAIT_MS = 60_000;

/** Ticks when an event is due, while the session is open and has the feature. With no events it only watches their file. */
export function keepAlarm(session: Session, ctx: ExtensionContext, scheduler: Scheduler): () => void {
	const { events: store } = scheduler.calendar;
	let timer: NodeJS.Timeout | undefined;
	let isOn = false;
	let lastTrouble: string | undefined;

	const wait = (ms: number): void => {
		clearTimeout(timer);
		if (isOn && Number.isFinite(ms))
			timer = setTimeout(
				() => void scheduler.tick().then(set, retry),
				Math.max(0, Math.min(ms, MAX_WAIT_MS)),
			).unref();
	};
	const retry = (error: unknown): void => {
		if (isOn && lastTrouble !== errorMessage(error)) notify(ctx, `No event can run. ${errorMessage(error)}`);
		lastTrouble = errorMessage(error);
		wait(MAX_WAIT_MS);
	};
	const set = (): void => {
		try {
			const events = isOn && existsSync(store.path) ? store.read().events : [];
			wait(
				events.reduce(
					(first, { state, next }) => (state === "active" ? Math.min(first, next ?? Infinity) : first),
					Infinity,
				) - Date.now(),
			);
		} catch (error) {
			retry(error);
		}
	};
	const turn = (on: boolean): void => {
		if (on === isOn) return;
		isOn = on;
		if (on) watchFile(store.path, { interval: WATCH_MS, persistent: false }, set);
		else unwatchFile(store.path, set);
		set();
	};
	// Such a launch has asked for less than an event may need.
	const isRestricted = session.args.noMcp || session.args.projectTrustOverride === false;
	session.events.on("loadout", () => turn(session.idles(ctx) && !isRestricted && session.hasFeature("calendar")));
	session.pi.on("session_shutdown", () => turn(false));
	return set;
}
