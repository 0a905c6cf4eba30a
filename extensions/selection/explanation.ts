import type { Diagnostic } from "../config/diagnostic.ts";
import { findLeftOut, type LeftOut } from "./left-out.ts";
import { distinct, type Loadout } from "./loadout.ts";
import { listSkills, personaText } from "./prompt.ts";
import type { Sources } from "./selection.ts";
import { type Meter, sectionTokens, sum, toolboxTokens } from "./tokens.ts";

interface Item {
	name: string;
	reason: string;
	tokens: number;
}

type Component = Item & { plugin: string | null; path: string };

/** The output of `--explain --json`. It holds no value of a server's definition or of a profile's `env`. */
export interface Explanation {
	version: 1;
	majorMode: string;
	domains: string[];
	profile: string | null;
	reasons: { majorMode: string; domains: Record<string, string>; profile: string };
	features: Item[];
	persona: (Item & { files: string[]; env: string[] }) | null;
	plugins: { id: string; path?: string; reason: string; tokens: number }[];
	skills: Component[];
	agents: Component[];
	mcp: (Omit<Component, "tokens"> & { exposure: string; tokens: number | null })[];
	leftOut: LeftOut[];
	tokens: Record<"total" | "pi" | "features" | "persona" | "skills" | "mcp" | "saved", number> & { unknown: string[] };
	diagnostics: Diagnostic[];
}

export function explain(sources: Sources, loadout: Loadout, meter: Meter, known: Diagnostic[]): Explanation {
	const { selection, choice, profile } = loadout;
	const diagnostics = [...known];
	const { lines } = listSkills(meter.listsSkills ? loadout.skills : []);
	const skills = loadout.skills.map(({ name, plugin, path, reason }) => {
		const line = lines.get(path);
		return { name, plugin: plugin?.id ?? null, path, reason, tokens: line ? meter.count(`${line}\n`) : 0 };
	});
	const mcp = loadout.servers.map((use) => ({
		name: use.name,
		plugin: use.server.plugin?.id ?? null,
		path: use.server.file,
		exposure: use.config.exposure ?? "codemode",
		reason: use.reason,
		tokens: meter.server(use),
	}));
	const features = loadout.features.map(({ name, reason }) => ({ name, reason, tokens: meter.feature(name) }));
	const persona = profile && {
		name: profile.identity.name,
		reason: profile.source,
		tokens: sectionTokens(meter, "persona", personaText(profile.text)),
		files: profile.files,
		env: Object.keys(loadout.env),
	};
	const byPlugin = Map.groupBy([...skills, ...mcp], ({ plugin }) => plugin);
	const { leftOut, saved } = findLeftOut(sources, loadout, meter, diagnostics);
	const parts = {
		pi: meter.request([]) - sum(features),
		features: sum(features),
		persona: persona?.tokens ?? 0,
		...toolboxTokens(meter, loadout),
	};
	return {
		version: 1,
		...selection,
		reasons: {
			majorMode: choice.majorMode.source,
			domains: Object.fromEntries(loadout.domains.map(({ name, reason }) => [name, reason])),
			profile: choice.profile.source,
		},
		features,
		persona: persona ?? null,
		plugins: loadout.plugins.map(({ id, path, reason }) => ({ id, path, reason, tokens: sum(byPlugin.get(id)) })),
		skills,
		agents: loadout.agents.map(({ name, plugin, path, reason }) => ({
			name,
			plugin: plugin.id,
			path,
			reason,
			tokens: 0,
		})),
		mcp,
		leftOut,
		tokens: {
			total: Object.values(parts).reduce((total, part) => total + part),
			...parts,
			saved,
			unknown: mcp.filter(({ tokens }) => tokens === null).map(({ name }) => name),
		},
		diagnostics: distinct([
			...diagnostics,
			...sources.catalog.plugins.diagnostics,
			...sources.catalog.profiles().diagnostics,
		]),
	};
}
