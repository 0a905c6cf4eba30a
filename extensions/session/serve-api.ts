import { isDeepStrictEqual } from "node:util";
import type { Po, Snapshot } from "../api.ts";
import { deepFreeze } from "../config/config.ts";
import { errorMessage } from "../config/diagnostic.ts";
import { findPlaces } from "../config/places.ts";
import { notify } from "./output.ts";
import type { Session } from "./session.ts";

/** Answers `withPo`. Listeners go through Pi's bus, which keeps one that throws from harming Po. */
export function serveApi(session: Session): void {
	const { events } = session.pi;
	let snapshot: Snapshot | undefined;
	session.events.on("loadout", (ctx) => {
		const { selection, trusted, features, packages, workspace, profile } = session.loadout;
		const next = structuredClone({
			repository: findPlaces(ctx.cwd).repository,
			trusted,
			selection: { ...selection, minorModes: session.minorModes.on() },
			packageConfig: Object.fromEntries([...features, ...packages].map(({ name, config }) => [name, config])),
			workspaceMetadata: workspace?.metadata ?? {},
			profileMetadata: profile?.metadata ?? {},
		});
		if (isDeepStrictEqual(next, snapshot)) return;
		snapshot = deepFreeze(next);
		events.emit("po:change", snapshot);
	});
	const po: Po = Object.freeze<Po>({
		version: 1,
		loadConfig: async (ctx) => (await session.currentSources(ctx)).config,
		snapshot: () => snapshot,
		onChange: (listener) => events.on("po:change", (changed) => listener(changed as Snapshot)),
		registerMinorMode: (mode) => session.minorModes.register(mode),
		registerAction: (action) => void session.actions.set(action.name, action),
		async manageEvent(ctx, key, fields) {
			const manage = async (): Promise<void> =>
				session.hasFeature("calendar")
					? session.features.get("calendar")?.manageEvent?.(ctx, key, fields)
					: undefined;
			if (snapshot) return manage();
			// The caller's `session_start` has come before Po's, which would never come if this waited for it.
			session.events.once(
				"loadout",
				() => void manage().catch((error) => notify(ctx, `The event ${key}: ${errorMessage(error)}`)),
			);
		},
		registerGuide: (guide) => void session.minorModes.guides.push(guide),
	});
	events.on("po:find", () => events.emit("po:api", po));
	events.emit("po:api", po);
}
