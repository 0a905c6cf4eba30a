import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../config/config.ts";
import type { Diagnostic } from "../config/diagnostic.ts";
import type { Profile } from "../config/profiles.ts";
import type { Found } from "./disk.ts";
import { once, oncePer } from "./once.ts";
import { findProfiles, type Persona, readPersona } from "./personas.ts";
import { type Plugin, readPlugin } from "./plugin.ts";
import { PluginIndex } from "./plugin-index.ts";
import type { PluginRef } from "./plugin-ref.ts";
import { proxyServers, repositoryServers, type Server } from "./servers.ts";
import { findSkills, type Skill } from "./skills.ts";

/** All that a selection can draw on. Each part is read from disk when first asked for, and once. */
export interface Catalog {
	plugins: PluginIndex;
	plugin(ref: PluginRef): Plugin;
	/** The repository's `.claude/skills`. */
	repositorySkills(): Found<Skill>;
	repositoryServers(): Found<Server>;
	proxyServers(): Found<Server>;
	profiles(): Found<Profile>;
	persona(profile: Profile): Persona;
}

export function openCatalog(config: Config): Catalog {
	const { personal, repository } = config.places;
	const servers = once(() => repositoryServers(repository));
	return {
		plugins: new PluginIndex(config),
		plugin: oncePer(
			(ref) => ref.id,
			(ref) => readPlugin(ref, personal),
		),
		repositorySkills: once(() => {
			const diagnostics: Diagnostic[] = [];
			const folders = [join(repository, ".claude", "skills")].filter((folder) => existsSync(folder));
			return { items: findSkills(folders, { boundary: repository }, diagnostics), diagnostics };
		}),
		repositoryServers: servers,
		proxyServers: once(() => proxyServers(repository, servers().items)),
		profiles: once(() => findProfiles(config.profiles)),
		persona: oncePer((profile) => profile.name, readPersona),
	};
}
