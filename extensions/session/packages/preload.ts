import { loadConfig } from "../../config/config.ts";
import { readLayers } from "../../config/files.ts";
import { mergeModes, type PackageUse } from "../../config/modes.ts";
import { findPlaces } from "../../config/places.ts";
import { selectPackages } from "../../selection/features.ts";
import { layersOf, packageUses } from "../../selection/mode.ts";
import type { Handoff } from "../handoff.ts";
import { environmentChoice, flagChoice, mayDownload, resumes, runsOnlyPoCommand } from "../launch.ts";
import type { Session } from "../session.ts";

/** Loads packages while Pi is still loading extensions, because a provider must exist before Pi picks the model. */
export async function preloadPackages(session: Session, handoff: Handoff | undefined): Promise<void> {
	const { args, packages, child } = session;
	if (child) {
		const { modes, places } = child.sources.config;
		return packages.load(
			selectPackages(packageUses(modes, layersOf(modes, child.choice.majorMode))),
			places.repository,
		);
	}
	// The next session is a stored one, and may be in another folder.
	if (runsOnlyPoCommand(args) || handoff?.reason === "resume" || handoff?.reason === "fork") return;
	// The session reports the error when it starts, and falls back to the same loadout.
	const uses = await foresee(session, handoff).catch(() => handoff?.loadout.packages ?? []);
	// After a reload the terminal is Pi's, so installing waits for a session that can show progress.
	if (!handoff && mayDownload(args)) await packages.install(uses, process.cwd());
	await packages.load(uses, process.cwd());
}

/** A stored session's mode is not known yet, so that gets only what every mode has. The rest loads late. */
async function foresee({ args, trust }: Session, handoff: Handoff | undefined): Promise<PackageUse[]> {
	const places = findPlaces(process.cwd());
	const trusted = places.local !== undefined && (await trust.stated(process.cwd(), places)) === true;
	const modes = mergeModes(await readLayers("modes", places, trusted));
	if (selectPackages(packageUses(modes, modes.layers.values())).length === 0) return [];
	const usual = environmentChoice(process.env).majorMode ?? (await loadConfig(places, trusted)).defaults.majorMode;
	const mode = handoff
		? (handoff.choice.majorMode ?? usual)
		: (flagChoice(args).majorMode ?? (resumes(args) ? undefined : usual));
	return selectPackages(packageUses(modes, mode ? layersOf(modes, mode) : []));
}
