import type { Persona } from "../catalog/personas.ts";
import type { Choice } from "../config/config.ts";
import type { Diagnostic } from "../config/diagnostic.ts";
import type { Domain } from "../config/domains.ts";
import { unknownName } from "../config/names.ts";
import type { Profile } from "../config/profiles.ts";
import { expandDomains } from "./domains.ts";
import { type FeatureUse, selectFeatures } from "./features.ts";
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
	domains: Reasoned<Domain>[];
	profile: (Profile & Persona) | undefined;
	/** The profile's variables that the caller has not exported. */
	env: Record<string, string>;
}

/** The one way from a selection to a loadout: launch, switch and explain all take it. Throws on an unknown name. */
export function resolveLoadout(sources: Sources, choice: Choice): Loadout {
	const { config, catalog, host } = sources;
	const diagnostics = [...config.diagnostics];
	const features = selectFeatures(sources, choice.majorMode, diagnostics);
	const domains = expandDomains(config.domains, choice.domains);
	const profile = selectProfile(sources, choice.profile);
	const env = Object.fromEntries(Object.entries(profile?.env ?? {}).filter(([name]) => host.env[name] === undefined));
	const toolbox = selectToolbox(sources, domains, { ...host.env, ...env });
	diagnostics.push(...toolbox.diagnostics, ...catalog.plugins.diagnostics, ...host.servers.diagnostics);
	const selection = {
		majorMode: choice.majorMode.value,
		domains: domains.map(({ name }) => name),
		profile: choice.profile.value,
	};
	return {
		...toolbox,
		selection,
		choice,
		trusted: config.trusted,
		features,
		domains,
		profile,
		env,
		diagnostics: distinct(diagnostics),
	};
}

/** What a session has when its configuration cannot be used: nothing. */
export function emptyLoadout(): Loadout {
	const selection = { majorMode: "none", domains: [], profile: null };
	const toolbox = { plugins: [], skills: [], agents: [], servers: [], withheld: [], diagnostics: [] };
	const choice = toChoice(selection, "invalid configuration");
	return { ...toolbox, selection, choice, trusted: false, features: [], domains: [], profile: undefined, env: {} };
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
