import { homedir } from "node:os";
import { basename, join } from "node:path";
import type { Config } from "../config/config.ts";
import { attempt, type Diagnostic } from "../config/diagnostic.ts";
import type { Sourced } from "../config/files.ts";
import { compareNames, unknownName } from "../config/names.ts";
import { resolvePath } from "../config/places.ts";
import { builtInPlugins } from "./built-in.ts";
import { childFolders, isFolder } from "./disk.ts";
import { installedPlugins } from "./installed.ts";
import { hasManifest, isPlugin, pluginName } from "./manifest.ts";
import { marketplaceFiles, readMarketplace } from "./marketplace.ts";
import { once } from "./once.ts";
import { localSource, type PluginRef } from "./plugin-ref.ts";

/** One place that lists plugins. Nothing is read until a lookup gets this far. */
interface Shelf {
	list(): PluginRef[];
	/** Finds the usual case without listing the place. */
	guess?(id: string): PluginRef | undefined;
}

export class PluginIndex {
	readonly diagnostics: Diagnostic[] = [];
	readonly installed = once(() => installedPlugins(this.diagnostics));
	private readonly shelves: Shelf[];
	private readonly trusted: boolean;

	constructor({ domains, places, trusted }: Config) {
		const entries = once(() =>
			[...domains.pluginEntries].map(([id, { source, base, at }]): PluginRef => {
				const folder = localSource(source);
				return { id, name: id, path: folder && resolvePath(base, folder), descriptor: source, source: at() };
			}),
		);
		const home = once(() => readMarketplace(homedir(), this.diagnostics));
		const repository = once(() =>
			places.repository === homedir()
				? []
				: readMarketplace(places.repository, trusted ? this.diagnostics : []).map((plugin) => ({
						...plugin,
						fromRepository: true,
					})),
		);
		const own = [{ list: home }, ...domains.pluginRoots.map((root) => this.rootShelf(root))];
		// Untrusted, the repository's plugins are known so that Po can ask for them, but they shadow nothing.
		own.splice(trusted ? 0 : own.length, 0, { list: repository });
		this.shelves = [{ list: entries }, ...own, { list: this.installed }, { list: builtInPlugins }];
		this.trusted = trusted;
	}

	/** The plugins that a domain may use, sorted by ID. */
	list(): PluginRef[] {
		return this.all()
			.filter((plugin) => this.isUsable(plugin))
			.sort((a, b) => compareNames(a.id, b.id));
	}

	isUsable(plugin: PluginRef): boolean {
		return this.trusted || !plugin.fromRepository;
	}

	/** Finds a plugin by its ID, or by its bare name if only one marketplace has it. A local copy beats a mere listing. */
	find(name: string, source: string): PluginRef {
		for (const shelf of this.shelves) {
			const plugin = shelf.guess?.(name) ?? shelf.list().find(({ id }) => id === name);
			if (plugin) return plugin;
		}
		const all = this.all().filter((plugin) => plugin.name === name);
		// Any other plugin of the name comes before Po's own.
		const namesakes = all.length > 1 ? all.filter(({ id }) => !builtInPlugins().some((own) => own.id === id)) : all;
		const allowed = namesakes.filter((plugin) => this.isUsable(plugin));
		const present = allowed.filter(({ path }) => path && isFolder(path));
		// What another program installs later must not make a name ambiguous.
		const named = present.filter((plugin) => !this.installed().includes(plugin));
		const usable = [named, present].find(({ length }) => length > 0) ?? allowed;
		if (new Set(usable.map(({ id, path }) => path ?? id)).size > 1) {
			const ids = usable.map(({ id }) => id).join(", ");
			throw new Error(`${source}: Several marketplaces have a plugin "${name}". Name one of: ${ids}.`);
		}
		const plugin = usable[0] ?? namesakes[0];
		if (plugin) return plugin;
		const known = this.list().map((other) => (name.includes("@") ? other.id : other.name));
		const causes = this.diagnostics.map((problem) => `\n${problem.source}: ${problem.message}`).join("");
		throw new Error(`${source}: ${unknownName("plugin", name, known)}${causes}`);
	}

	private readonly all = once((): PluginRef[] => {
		const byId = Map.groupBy(
			this.shelves.flatMap((shelf) => shelf.list()),
			({ id }) => id,
		);
		return [...byId.values()].flatMap((plugins) => plugins.slice(0, 1));
	});

	private rootShelf({ value: root, source }: Sourced<string>): Shelf {
		const read = (folder: string): PluginRef[] => {
			if (marketplaceFiles(folder).length > 0) return readMarketplace(folder, this.diagnostics);
			if (!isPlugin(folder)) return [];
			const name = pluginName(folder);
			return [{ id: name, name, path: folder, source }];
		};
		// A folder of plugins may hold one called "skills" or "agents", which has a manifest of its own.
		const isContainer = once(
			() =>
				marketplaceFiles(root).length === 0 &&
				!hasManifest(root) &&
				(!isPlugin(root) || childFolders(root).some(hasManifest)),
		);
		const list = once(
			() =>
				attempt(this.diagnostics, source, () => {
					if (!isFolder(root)) throw new Error(`The plugin root ${root} is not a folder.`);
					if (!isContainer()) return read(root);
					const plugins = childFolders(root).flatMap(read);
					// As in `guess`, the folder that bears a name wins it.
					const bearsName = ({ id, path }: PluginRef): number => Number(basename(path ?? "") === id);
					return plugins.sort((a, b) => bearsName(b) - bearsName(a));
				}) ?? [],
		);
		const guess = (id: string): PluginRef | undefined =>
			basename(id) === id && !id.startsWith(".") && isFolder(join(root, id)) && isContainer()
				? read(join(root, id)).find((plugin) => plugin.id === id)
				: undefined;
		return { list, guess };
	}
}
