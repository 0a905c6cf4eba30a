import { type ExtensionCommandContext, hasTrustRequiringProjectResources } from "@earendil-works/pi-coding-agent";
import { findPlaces } from "../../config/places.ts";
import { notify } from "../output.ts";
import type { Session } from "../session.ts";
import { switchTo } from "./switch.ts";

export async function askTrust(session: Session, ctx: ExtensionCommandContext): Promise<void> {
	if (!ctx.hasUI) throw new Error("/po trust needs someone to ask. Pass --approve to trust for one run.");
	const places = findPlaces(ctx.cwd);
	const overruled = await session.trust.overruledBy(places);
	if (overruled) throw new Error(`${overruled} decides trust in this session.`);
	const trusted = await session.trust.ask(ctx, places, await session.trust.decision(ctx, places));
	if (!trusted && ctx.isProjectTrusted() && hasTrustRequiringProjectResources(ctx.cwd)) {
		notify(ctx, "What Pi itself has loaded from this folder stays until you restart Pi.");
	}
	try {
		await switchTo(session, ctx);
	} catch (error) {
		await session.fallBack(ctx, error, session.loadout);
		throw error;
	}
}
