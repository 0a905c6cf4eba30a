import { optionalText } from "./disk.ts";

/** A plugin as the catalog lists it, before any of its components is read. */
export interface PluginRef {
	/** `name`, or `name@marketplace`. */
	id: string;
	name: string;
	/** The plugin's folder. Absent for a remote source. */
	path: string | undefined;
	/** The source as it is written. */
	descriptor?: unknown;
	/** The file that lists the plugin. */
	source: string;
	marketplace?: {
		root: string;
		/** May declare components, as a manifest does. */
		entry: Record<string, unknown>;
	};
	/** Found in the repository's own marketplace, so it needs trust. */
	fromRepository?: boolean;
}

/** The folder that a source names, as written, or nothing for a remote source. */
export function localSource(source: unknown): string | undefined {
	if (typeof source === "string") return source;
	const { source: kind, path, url } = (source ?? {}) as Record<string, unknown>;
	if (kind === "local") return optionalText(path);
	// Some Codex marketplaces point at their own repository with a relative Git URL.
	if (kind === "url" && typeof url === "string" && /^\.(\/|$)/.test(url)) return `${url}/${optionalText(path) ?? ""}`;
	return undefined;
}
