import { METHOD_PLUGIN } from "../catalog/built-in.ts";
import type { Persona } from "../catalog/personas.ts";
import type { Choice } from "../config/config.ts";
import type { Diagnostic } from "../config/diagnostic.ts";
import type { Domain } from "../config/domains.ts";
import type { PackageUse } from "../config/modes.ts";
import { unknownName } from "../config/names.ts";
import type { Profile } from "../config/profiles.ts";
import { findWorkspace, type Workspace } from "../config/workspaces.ts";
import { expandDomains } from "./domains.ts";
import { type FeatureUse, selectFeatures, selectPackages } from "./features.ts";
import { layersOf, packageUses, selectHookRows } from "./mode.ts";
import { type Reasoned, type Selection, type Sources, toChoice } from "./selection.ts";
import { selectToolbox, type Toolbox } from "./toolbox.ts";

/** Everything that follows from a selection, each item with the reason it is there. */
export interface Loadout extends Toolbox {
	selection: Selection;
	/** The selection as it was asked for, with where each part came from. */
	choice: Choice;
	/** Whether the repository's files went into it. */
	trusted: boolean;
	features: Reasoned<FeatureUse>[];
	/** Third-party Pi packages. */
	packages: Reasoned<PackageUse>[];
	workspace: Workspace | undefined;
	domains: Reasoned<Domain>[];
	profile: (Profile & Persona) | undefined;
	/** The profile's variables that the caller has not exported. */
	env: Record<string, string>;
}

/** The one way from a selection to a loadout: launch, switch and explain all take it. Throws on an unknown name. */
export function resolveLoadout(sources: Sources, choice: Choice): Loadout {
	const { config, catalog, host } = sources;
	const diagnostics = [...config.diagnostics];
	const layers = layersOf(config.modes, choice.majorMode);
	const uses = packageUses(config.modes, layers);
	const features = selectFeatures(uses, host.features, diagnostics);
	const rows = selectHookRows(config, layers);
	for (const { file, obstacle } of rows)
		if (obstacle) diagnostics.push({ source: file, message: `This hook does not run: ${obstacle}.` });
	const workspace = selectWorkspace(sources, choice.workspace);
	const domains = expandDomains(config.domains, choice.domains);
	const profile = selectProfile(sources, choice.profile);
	const env = Object.fromEntries(Object.entries(profile?.env ?? {}).filter(([name]) => host.env[name] === undefined));
	const variables = { ...host.env, ...env };
	let toolbox = selectToolbox(sources, domains, variables);
	// The method brings Po's own plugin, unless it has another hub or a domain says which parts of the plugin it wants.
	const bringsMethod =
		host.minorModes?.includes("method") && !features.some(({ name, config: own }) => name === "method" && own.hub);
	if (bringsMethod && !toolbox.plugins.some(({ id }) => id === METHOD_PLUGIN)) {
		toolbox = selectToolbox(
			sources,
			[...domains, { name: "method", plugins: [{ name: METHOD_PLUGIN }], at: () => "/method" }],
			variables,
		);
	}
	diagnostics.push(...toolbox.diagnostics, ...catalog.plugins.diagnostics, ...host.servers.diagnostics);
	const selection = {
		majorMode: choice.majorMode.value,
		domains: domains.map(({ name }) => name),
		profile: choice.profile.value,
		workspace: workspace?.name ?? null,
	};
	return {
		...toolbox,
		selection,
		choice,
		trusted: config.trusted,
		features,
		packages: selectPackages(uses),
		hooks: [...rows, ...toolbox.hooks],
		workspace,
		domains,
		profile,
		env,
		diagnostics: distinct(diagnostics),
	};
}

/** What a session has when its configuration cannot be used: nothing. */
export function emptyLoadout(): Loadout {
	const selection = { majorMode: "none", domains: [], profile: null, workspace: null };
	const toolbox = {
		plugins: [],
		skills: [],
		agents: [],
		commands: [],
		hooks: [],
		servers: [],
		withheld: [],
		diagnostics: [],
	};
	const choice = toChoice(selection, "invalid configuration");
	return {
		...toolbox,
		selection,
		choice,
		trusted: false,
		features: [],
		packages: [],
		domains: [],
		profile: undefined,
		workspace: undefined,
		env: {},
	};
}

export function distinct(diagnostics: Diagnostic[]): Diagnostic[] {
	return [...new Map(diagnostics.map((item) => [`${item.source}\0${item.message}`, item])).values()];
}

function selectProfile({ catalog }: Sources, { value: name, source }: Choice["profile"]): Loadout["profile"] {
	if (name === null) return undefined;
	const { items, diagnostics } = catalog.profiles();
	const profile = items.find((item) => item.name === name);
	if (profile) return { ...profile, ...catalog.persona(profile) };
	const names = items.map((item) => item.name);
	const causes = diagnostics.map((problem) => `\n${problem.source}: ${problem.message}`).join("");
	throw new Error(`${source}: ${unknownName("profile", name, names)}${causes}`);
}

function selectWorkspace({ config }: Sources, { value: name, source }: Choice["workspace"]): Workspace | undefined {
	if (name === null) return undefined;
	const workspace = findWorkspace(config.workspaces, name);
	const names = config.workspaces.map((other) => other.name);
	if (!workspace) throw new Error(`${source}: ${unknownName("workspace", name, names)}`);
	return workspace;
}
