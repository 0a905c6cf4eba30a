import { isDeepStrictEqual } from "node:util";
import type { Po, Snapshot } from "../api.ts";
import { deepFreeze } from "../config/config.ts";
import { findPlaces } from "../config/places.ts";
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
		registerGuide: (guide) => void session.minorModes.guides.push(guide),
	});
	events.on("po:find", () => events.emit("po:api", po));
	events.emit("po:api", po);
}
