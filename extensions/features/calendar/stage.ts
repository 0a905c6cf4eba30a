import { openCatalog } from "../../catalog/catalog.ts";
import { isFolder } from "../../catalog/disk.ts";
import { loadConfig } from "../../config/config.ts";
import { findPlaces, samePath } from "../../config/places.ts";
import type { Anchor, Parent } from "../../session/children/anchor.ts";
import type { Stage } from "../../session/children/stage.ts";

/** The folder's configuration and trust as they are now. What the session was told of its own repository counts only there. */
export async function stageIn({ session, ctx }: Parent, anchor: Anchor, folder: string): Promise<Stage> {
	if (!isFolder(folder)) throw new Error(`The folder ${folder} does not exist.`);
	const places = findPlaces(folder);
	const trusted = await session.trust.unattended(
		folder,
		places,
		samePath(places.repository, findPlaces(ctx.cwd).repository),
	);
	const config = await loadConfig(places, trusted);
	return {
		anchor,
		sources: { config, catalog: openCatalog(config) },
		choice: config.defaults,
		home: { folder, trusted },
		attended: false,
		detached: true,
	};
}
