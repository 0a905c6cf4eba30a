import type { Diagnostic } from "../config/diagnostic.ts";
import type { Sourced } from "../config/files.ts";
import type { PackageUse } from "../config/modes.ts";
import { nearestName, unknownName } from "../config/names.ts";
import type { Reasoned, Sources } from "./selection.ts";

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

/** The default packages, then each layer's. A repeat keeps its first place and adds its `config`. */
export function selectFeatures(
	{ config: { modes }, host }: Sources,
	choice: Sourced<string>,
	diagnostics: Diagnostic[],
): Reasoned<FeatureUse>[] {
	const mode = modes.majorModes.get(choice.value);
	if (!mode) throw new Error(`${choice.source}: ${unknownName("major mode", choice.value, modes.majorModes.keys())}`);
	const uses = modes.defaultPackages.map((use) => ({ ...use, reason: `default packages (${use.source})` }));
	for (const { value: name, source } of mode.layers) {
		const layer = modes.layers.get(name);
		if (!layer) throw new Error(`${source}: ${unknownName("layer", name, modes.layers.keys())}`);
		uses.push(...layer.packages.map((use) => ({ ...use, reason: `layer ${name} (${use.source})` })));
		for (const key of ["extensions", "hookGroups"] as const) {
			if (layer[key]?.length) diagnostics.push({ source: layer.at(key), message: `Po does not load ${key}.` });
		}
	}

	const features = new Map<string, Reasoned<FeatureUse>>();
	for (const use of uses) {
		const name = use.name.startsWith(ORIGINAL_PREFIX) ? use.name.slice(ORIGINAL_PREFIX.length) : use.name;
		if (host.features.includes(name)) {
			const first = features.get(name) ?? { name, config: {}, reason: use.reason };
			features.set(name, { ...first, config: { ...first.config, ...use.config } });
		} else if (!CORE.includes(name)) {
			const message = whyNotLoaded(name, use);
			if (!use.optional) diagnostics.push({ source: use.source, message });
		}
	}
	return [...features.values()];
}

function whyNotLoaded(name: string, use: PackageUse): string {
	if (FEATURES.includes(name) || name !== use.name) return `This release has no feature "${name}".`;
	if (/^[a-z-]+$/i.test(name) && nearestName(name, FEATURES)) {
		throw new Error(`${use.source}: ${unknownName("feature", name, FEATURES)} For a package, write npm:${name}.`);
	}
	return `Po does not load the third-party package "${name}". Add it to Pi with pi install.`;
}
