import { existsSync } from "node:fs";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { isCached, toRemote } from "../../catalog/remote.ts";
import { attempt } from "../../config/diagnostic.ts";
import { inert, notify, show } from "../output.ts";
import type { Session } from "../session.ts";

export async function listPlugins(session: Session, ctx: ExtensionContext, words: string[]): Promise<void> {
	const { config, catalog } = await session.currentSources(ctx);
	const plugins = catalog.plugins.list().map(({ id, path, descriptor }) => {
		const remote = path ? undefined : attempt([], id, () => toRemote(descriptor, config.places.personal));
		return { id, path: remote && isCached(remote) ? remote.root : path };
	});
	for (const { source, message } of catalog.plugins.diagnostics) notify(ctx, `${source}: ${message}`);
	if (config.places.local && !config.trusted) notify(ctx, "The repository is not trusted, so Po skipped its .po.");
	if (words.includes("--json")) return show(ctx, JSON.stringify(plugins, null, 2));
	const width = plugins.reduce((widest, { id }) => Math.max(widest, Math.min(id.length, 44)), 0);
	const rows = plugins.map(({ id, path }) => {
		const place = !path ? "(remote)" : existsSync(path) ? path : `${path} (missing)`;
		return `${id.padEnd(width)}  ${place}`;
	});
	await show(ctx, inert(rows.join("\n")) || "No plugins. Add a folder to plugins.roots with /po edit domains.");
}
