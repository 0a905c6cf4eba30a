import { join } from "node:path";
import { type Layers, lastSet, type Sourced } from "./files.ts";
import { resolvePath } from "./places.ts";
import type { ProfilesFile } from "./schema/profiles.ts";

export interface Profile {
	name: string;
	/** The persona's folder. */
	folder: string;
	/** The folders that the persona may be in. */
	boundaries: string[];
	/** For a repository's profile, the repository, which no boundary may leave through a link. */
	repository: string | undefined;
	env: Record<string, string>;
	metadata: Record<string, unknown>;
	source: string;
}

export interface ProfileRoot extends Sourced<string> {
	repository: string | undefined;
}

export interface Profiles {
	/** In order of precedence, the last winning. So are `entries`, which win over all roots. */
	roots: ProfileRoot[];
	entries: Profile[];
	default: Sourced<string | null>;
}

export function mergeProfiles(files: Layers<ProfilesFile>): Profiles {
	const allRoots: ProfileRoot[] = [];
	const allEntries: Profile[] = [];
	for (const file of files) {
		const { data, at, base } = file;
		const { roots: declared, entries, defaultProfile: _, ...inline } = data.profiles ?? {};
		const repository = file === files[1] ? base : undefined;
		const roots = (declared ?? []).map((root) => resolvePath(base, root));
		allRoots.push(...roots.map((value, index) => ({ value, repository, source: at("profiles", "roots", index) })));
		for (const [name, { persona, env, metadata = {} }] of Object.entries({ ...inline, ...entries })) {
			allEntries.push({
				name,
				folder: resolvePath(base, persona),
				boundaries: [join(base, "agents"), ...roots],
				repository,
				env: env ?? {},
				metadata,
				source: Object.hasOwn(entries ?? {}, name) ? at("profiles", "entries", name) : at("profiles", name),
			});
		}
	}
	const named = lastSet(files, (data) => data.profiles?.defaultProfile, "profiles", "defaultProfile");
	return { roots: allRoots, entries: allEntries, default: named ?? { value: null, source: "fallback" } };
}
