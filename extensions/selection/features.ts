import type { Diagnostic } from "../config/diagnostic.ts";
import type { PackageUse } from "../config/modes.ts";
import { nearestName, unknownName } from "../config/names.ts";
import { resolvePath } from "../config/places.ts";
import type { Reasoned } from "./selection.ts";

export interface FeatureUse {
	name: string;
	config: Record<string, unknown>;
}

/** The original Po's packages. `modes.yaml` may name each in its short form or with this prefix. */
const ORIGINAL_PREFIX = "@agimon-ai/po-";
const CORE = "artifact config core domain hashline hook major-mode mcp profile skill ui".split(" ");
const FEATURES = [
	..."read grep edit file-edit runner plan goal help user-feedback autocompact log".split(" "),
	..."team task method workflow calendar voice author".split(" "),
];

export function featureName(written: string): string {
	return written.replace(ORIGINAL_PREFIX, "");
}

/** Po's own among `uses`. */
export function selectFeatures(
	uses: Reasoned<PackageUse>[],
	available: readonly string[],
	diagnostics: Diagnostic[],
): Reasoned<FeatureUse>[] {
	const own = uses.filter(isOwn).map((use) => ({ ...use, name: featureName(use.name) }));
	for (const { name, optional, source } of own) {
		if (optional || available.includes(name) || CORE.includes(name)) continue;
		diagnostics.push({ source, message: `This release has no feature "${name}".` });
	}
	return mergeRepeats(own.filter(({ name }) => available.includes(name))).map(({ name, config, reason }) => ({
		name,
		config,
		reason,
	}));
}

/** The third-party packages among `uses`, each named as `pi install` would take it. */
export function selectPackages(uses: Reasoned<PackageUse>[]): Reasoned<PackageUse>[] {
	return mergeRepeats(uses.filter((use) => !isOwn(use)).map((use) => ({ ...use, name: piSource(use) })));
}

function isOwn({ name }: PackageUse): boolean {
	return name.startsWith(ORIGINAL_PREFIX) || FEATURES.includes(name) || CORE.includes(name);
}

function piSource({ name, base, source }: PackageUse): string {
	if (/^(?:npm:|git:)?\s*-/.test(name)) throw new Error(`${source}: The package "${name}" looks like an option.`);
	if (/^(?:npm|git|https?|ssh):/.test(name)) return name;
	if (name.startsWith("git@")) return `git:${name}`;
	if (/^[^@].*[\\/]|^[./~]/.test(name)) return resolvePath(base, name);
	// Installing a misspelt feature from npm would run a stranger's code.
	if (/^[a-z-]+$/i.test(name) && nearestName(name, FEATURES)) {
		throw new Error(`${source}: ${unknownName("feature", name, FEATURES)} For a package, write npm:${name}.`);
	}
	return `npm:${name}`;
}

/** A repeat keeps its first place and adds its `config`. It cannot lift an exclusion. */
function mergeRepeats<T extends PackageUse>(uses: T[]): T[] {
	const merged = new Map<string, T>();
	for (const use of uses) {
		const first = merged.get(use.name) ?? use;
		const exclusions = [first.config.excludeTools, use.config.excludeTools].filter(Array.isArray);
		merged.set(use.name, {
			...first,
			optional: first.optional && use.optional,
			config: {
				...first.config,
				...use.config,
				...(exclusions.length > 1 && { excludeTools: [...new Set(exclusions.flat())] }),
			},
		});
	}
	return [...merged.values()];
}
