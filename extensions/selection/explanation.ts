import { type Diagnostic, withoutCredentials } from "../config/diagnostic.ts";
import { findLeftOut, type LeftOut } from "./left-out.ts";
import { distinct, type Loadout } from "./loadout.ts";
import { ARTIFACTS_TEXT, listSkills, sectionText } from "./prompt.ts";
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
	workspace: string | null;
	reasons: { majorMode: string; domains: Record<string, string>; profile: string; workspace: string };
	features: Item[];
	packages: Item[];
	persona: (Item & { files: string[]; env: string[] }) | null;
	plugins: { id: string; path?: string; reason: string; tokens: number }[];
	skills: Component[];
	agents: Component[];
	commands: Component[];
	/** `obstacle` says why Po cannot run the hook. */
	hooks: (Component & { event: string; obstacle: string | null })[];
	mcp: (Omit<Component, "tokens"> & { exposure: string; tokens: number | null; tools: number | null })[];
	leftOut: LeftOut[];
	tokens: Record<
		"total" | "pi" | "features" | "packages" | "persona" | "workspace" | "minorModes" | "skills" | "mcp" | "saved",
		number
	> & { unknown: string[] };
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
		tools: meter.toolCount(use),
	}));
	const features = loadout.features.map(({ name, reason }) => ({ name, reason, tokens: meter.feature(name) }));
	const packages = loadout.packages.map(({ name, reason }) => ({
		name: withoutCredentials(name),
		reason,
		tokens: meter.package(name),
	}));
	const unpaid = ({ name, plugin, path, reason }: Loadout["agents" | "commands"][number]): Component => ({
		name,
		plugin: plugin.id,
		path,
		reason,
		tokens: 0,
	});
	const hooks = loadout.hooks.map(({ event, matcher, rule, plugin, file, reason, obstacle }) => ({
		name: [event, rule ?? matcher].join(" ").trim(),
		event,
		plugin: plugin?.id ?? null,
		path: file,
		reason,
		obstacle: obstacle ?? null,
		tokens: 0,
	}));
	const persona = profile && {
		name: profile.identity.name,
		reason: profile.source,
		tokens: sectionTokens(meter, "persona", sectionText("persona", profile.text)),
		files: profile.files,
		env: Object.keys(loadout.env),
	};
	const byPlugin = Map.groupBy([...skills, ...mcp], ({ plugin }) => plugin);
	const { leftOut, saved } = findLeftOut(sources, loadout, meter, diagnostics);
	const parts = {
		pi: meter.request([]) + sectionTokens(meter, "artifacts", ARTIFACTS_TEXT) - sum(features) - sum(packages),
		features: sum(features),
		packages: sum(packages),
		workspace: sectionTokens(meter, "workspace", sectionText("workspace", loadout.workspace?.instructions)),
		minorModes: meter.minorModes.reduce((total, section) => total + sectionTokens(meter, ...section), 0),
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
			workspace: choice.workspace.source,
		},
		features,
		packages,
		persona: persona ?? null,
		plugins: loadout.plugins.map(({ id, path, reason }) => ({ id, path, reason, tokens: sum(byPlugin.get(id)) })),
		skills,
		agents: loadout.agents.map(unpaid),
		commands: loadout.commands.map(unpaid),
		hooks,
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
