import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { findPlaces } from "../../config/places.ts";
import { emptyLoadout } from "../../selection/loadout.ts";
import type { Session } from "../session.ts";
import { switchTo } from "./switch.ts";

export async function askTrust(session: Session, ctx: ExtensionCommandContext): Promise<void> {
	if (!ctx.hasUI) throw new Error("/po trust needs someone to ask. Pass --approve to trust for one run.");
	const places = findPlaces(ctx.cwd);
	const overruled = await session.trust.overruledBy(places);
	if (overruled) throw new Error(`${overruled} decides trust in this session.`);
	const before = await session.trust.decision(ctx, places);
	const trusted = await session.trust.ask(ctx, places, before);
	try {
		await switchTo(session, ctx, () => ({}), { pinned: trusted === before });
	} catch (error) {
		// The last good loadout may hold what the user has just stopped trusting.
		if (!trusted) await session.fallBack(ctx, error, emptyLoadout());
		throw error;
	}
}
