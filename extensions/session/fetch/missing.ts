import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Catalog } from "../../catalog/catalog.ts";
import type { PluginRef } from "../../catalog/plugin-ref.ts";
import type { Remote } from "../../catalog/remote.ts";
import { type Diagnostic, errorMessage } from "../../config/diagnostic.ts";
import { withProgress } from "../output.ts";

export type RemotePlugin = PluginRef & { remote: Remote };

export function remotePlugins(catalog: Catalog, refs: PluginRef[]): RemotePlugin[] {
	return refs.flatMap((ref) => {
		const { remote } = catalog.plugin(ref);
		return remote ? [{ ...ref, remote }] : [];
	});
}

/** Fetches each in turn, and tells of the failures. */
export async function fetchMissing(ctx: ExtensionContext, plugins: RemotePlugin[]): Promise<Diagnostic[]> {
	const failures: Diagnostic[] = [];
	for (const [index, { id, source, remote }] of plugins.entries()) {
		const { fetchIntoCache } = await import("./cache.ts");
		await withProgress(ctx, `Fetching ${id} (${index + 1} of ${plugins.length})`, () => fetchIntoCache(remote)).catch(
			(error) => failures.push({ source, message: `Could not fetch "${id}": ${errorMessage(error)}` }),
		);
	}
	return failures;
}
