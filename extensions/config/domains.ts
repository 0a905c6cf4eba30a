import { type Layers, lastSet, type Sourced } from "./files.ts";
import { resolvePath } from "./places.ts";
import type { DomainEntry, DomainsFile, PluginSource, PluginUse } from "./schema/domains.ts";
import { below, type Locate } from "./yaml-file.ts";

export interface Domain extends Omit<DomainEntry, "plugins"> {
	name: string;
	plugins: PluginUse[];
	at: Locate;
}

export interface Alias {
	domains: string[];
	at: Locate;
}

export interface PluginEntry {
	source: PluginSource;
	/** The folder that a local path starts from. */
	base: string;
	at: Locate;
}

export interface Domains {
	byName: ReadonlyMap<string, Domain>;
	aliases: ReadonlyMap<string, Alias>;
	/** Absolute folders, the repository's first, because the first plugin of a name wins. */
	pluginRoots: Sourced<string>[];
	pluginEntries: ReadonlyMap<string, PluginEntry>;
	default: Sourced<string[]>;
}

export function mergeDomains(files: Layers<DomainsFile>): Domains {
	const byName = new Map<string, Domain>();
	const aliases = new Map<string, Alias>();
	const pluginEntries = new Map<string, PluginEntry>();
	for (const { data, at, base } of files) {
		for (const [name, domain] of Object.entries(data.domains ?? {})) {
			const plugins = (domain?.plugins ?? []).map((use) => (typeof use === "string" ? { name: use } : use));
			byName.set(name, { ...domain, name, plugins, at: below(at, "domains", name) });
			aliases.delete(name);
		}
		for (const [name, domains] of Object.entries(data.aliases ?? {})) {
			if (Object.hasOwn(data.domains ?? {}, name)) {
				throw new Error(`${at("aliases", name)}: "${name}" is both an alias and a domain. Rename one.`);
			}
			aliases.set(name, { domains, at: below(at, "aliases", name) });
		}
		for (const [id, source] of Object.entries(data.plugins?.entries ?? {})) {
			pluginEntries.set(id, { source, base, at: below(at, "plugins", "entries", id) });
		}
	}
	const pluginRoots = files.toReversed().flatMap(({ data, at, base }) =>
		(data.plugins?.roots ?? []).map((root, index) => ({
			value: resolvePath(base, root),
			source: at("plugins", "roots", index),
		})),
	);
	const fallback = { value: byName.has("default") ? ["default"] : [], source: "fallback" };
	const named = lastSet(files, (data) => data.defaultDomains, "defaultDomains");
	return { byName, aliases, pluginRoots, pluginEntries, default: named ?? fallback };
}
