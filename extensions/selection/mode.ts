import { type Hook, hooksOfGroup } from "../catalog/hooks.ts";
import type { Config } from "../config/config.ts";
import type { Sourced } from "../config/files.ts";
import type { Layer, Modes, PackageUse } from "../config/modes.ts";
import { unknownName } from "../config/names.ts";
import type { Reasoned } from "./selection.ts";

export function layersOf(modes: Modes, choice: Sourced<string>): Layer[] {
	const mode = modes.majorModes.get(choice.value);
	if (!mode) throw new Error(`${choice.source}: ${unknownName("major mode", choice.value, modes.majorModes.keys())}`);
	return mode.layers.map(({ value: name, source }) => {
		const layer = modes.layers.get(name);
		if (!layer) throw new Error(`${source}: ${unknownName("layer", name, modes.layers.keys())}`);
		return layer;
	});
}

/** The default packages, then each layer's. */
export function packageUses({ defaultPackages }: Modes, layers: Iterable<Layer>): Reasoned<PackageUse>[] {
	return [
		...defaultPackages.map((use) => ({ ...use, reason: `default packages (${use.source})` })),
		...[...layers].flatMap(({ name, packages }) =>
			packages.map((use) => ({ ...use, reason: `layer ${name} (${use.source})` })),
		),
	];
}

/** Core groups and those that the layers name. If no layer has `hookGroups`, all groups. */
export function selectHookRows({ hookGroups }: Pick<Config, "hookGroups">, layers: Layer[]): Reasoned<Hook>[] {
	for (const { hookGroups: names = [], at } of layers) {
		const index = names.findIndex((name) => !hookGroups.has(name));
		const name = names[index];
		if (name) throw new Error(`${at("hookGroups", index)}: ${unknownName("hook group", name, hookGroups.keys())}`);
	}
	const naming = layers.filter((layer) => layer.hookGroups);
	const rows = [...hookGroups].flatMap(([id, group]) => {
		const isOn = group.core || naming.length === 0 || naming.some((layer) => layer.hookGroups?.includes(id));
		return isOn ? hooksOfGroup(group).map((hook) => ({ ...hook, reason: `hook group ${id} (${group.at()})` })) : [];
	});
	return rows.sort((a, b) => (a.order ?? 0) - (b.order ?? 0));
}
