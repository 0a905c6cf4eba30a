import { attempt, type Diagnostic } from "../../config/diagnostic.ts";
import type { PackageUse } from "../../config/modes.ts";
import { selectPackages } from "../../selection/features.ts";
import { layersOf, packageUses, selectHookRows } from "../../selection/mode.ts";
import type { Sources } from "../../selection/selection.ts";
import { selectToolbox, type Toolbox } from "../../selection/toolbox.ts";
import { type RemotePlugin, remotePlugins } from "../fetch/missing.ts";

/** What every layer and every domain needs, selected or not. */
export interface Needs {
	packages: PackageUse[];
	plugins: RemotePlugin[];
	toolboxes: Toolbox[];
	/** What would stop a mode or a domain from being selected. */
	errors: Diagnostic[];
}

export function findNeeds(sources: Sources): Needs {
	const { config, catalog } = sources;
	const { modes } = config;
	const errors: Diagnostic[] = [];
	for (const name of modes.majorModes.keys()) {
		attempt(errors, `mode ${name}`, () => selectHookRows(config, layersOf(modes, { value: name, source: "" })));
	}
	const toolboxes = [...config.domains.byName.values()].flatMap(
		(domain) => attempt(errors, `domain ${domain.name}`, () => selectToolbox(sources, [domain])) ?? [],
	);
	const refs = new Map(toolboxes.flatMap(({ plugins }) => plugins.map((ref) => [ref.id, ref])));
	const packages =
		attempt(errors, "modes.yaml", () => selectPackages(packageUses(modes, modes.layers.values()))) ?? [];
	return { packages, plugins: remotePlugins(catalog, [...refs.values()]), toolboxes, errors };
}
