import { type Layers, lastSet, type Sourced } from "./files.ts";
import { resolvePath } from "./places.ts";
import type { LayerEntry, ModesFile } from "./schema/modes.ts";
import { below, type Locate } from "./yaml-file.ts";

export interface PackageUse {
	name: string;
	optional: boolean;
	config: Record<string, unknown>;
	source: string;
	/** The folder that a local path starts from. */
	base: string;
}

export interface Layer {
	name: string;
	packages: PackageUse[];
	hookGroups: string[] | undefined;
	at: Locate;
}

export interface Mode {
	description: string;
	layers: Sourced<string>[];
}

export interface Modes {
	defaultPackages: PackageUse[];
	layers: ReadonlyMap<string, Layer>;
	majorModes: ReadonlyMap<string, Mode>;
	default: Sourced<string>;
}

const FALLBACK_MODE = "copilot";

export function mergeModes(files: Layers<ModesFile>): Modes {
	let defaultPackages: PackageUse[] = [];
	const layers = new Map<string, Layer>();
	const majorModes = new Map<string, Mode>();
	for (const { data, at, base } of files) {
		if (data.default) defaultPackages = packageUses(data.default, below(at, "default"), base);
		for (const [name, layer] of Object.entries(data.layers ?? {})) {
			const here = below(at, "layers", name);
			if (layer === null) layers.delete(name);
			else
				layers.set(name, {
					name,
					packages: packageUses(layer, here, base),
					hookGroups: layer.hookGroups,
					at: here,
				});
		}
		for (const [name, mode] of Object.entries(data.majorMode ?? {})) {
			if (mode === null) majorModes.delete(name);
			else majorModes.set(name, toMode(mode, below(at, "majorMode", name)));
		}
	}
	const named = lastSet(files, (data) => data.defaultMajorMode, "defaultMajorMode");
	if (!named && !majorModes.has(FALLBACK_MODE)) {
		majorModes.set(FALLBACK_MODE, { description: "The default packages alone.", layers: [] });
	}
	return { defaultPackages, layers, majorModes, default: named ?? { value: FALLBACK_MODE, source: "fallback" } };
}

function toMode(mode: string[] | { description?: string; layers?: string[] }, at: Locate): Mode {
	const { description = "", layers = [] } = Array.isArray(mode) ? { layers: mode } : mode;
	const list = Array.isArray(mode) ? at : below(at, "layers");
	return { description, layers: layers.map((value, index) => ({ value, source: list(index) })) };
}

function packageUses({ packages, extensions = [] }: LayerEntry, at: Locate, base: string): PackageUse[] {
	const usual = { optional: false, config: {}, base };
	return [
		...(packages ?? []).map((use, index) => ({
			...usual,
			...(typeof use === "string" ? { name: use } : use),
			source: at("packages", index),
		})),
		...extensions.map((path, index) => ({
			...usual,
			name: resolvePath(base, path),
			source: at("extensions", index),
		})),
	];
}
