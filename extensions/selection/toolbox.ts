import type { Agent } from "../catalog/agents.ts";
import type { Command } from "../catalog/commands.ts";
import type { Hook } from "../catalog/hooks.ts";
import type { Plugin } from "../catalog/plugin.ts";
import type { PluginRef } from "../catalog/plugin-ref.ts";
import type { Server } from "../catalog/servers.ts";
import type { Skill } from "../catalog/skills.ts";
import type { Variables } from "../catalog/variables.ts";
import type { Diagnostic } from "../config/diagnostic.ts";
import type { Domain } from "../config/domains.ts";
import { below } from "../config/yaml-file.ts";
import { filterComponents, uniteComponents } from "./components.ts";
import type { Reasoned, Sources } from "./selection.ts";
import { needsTrust, type PickedServer, pickServers, type SelectedServer, uniteServers } from "./servers.ts";

/** `names` are all that the skill answers to, whether or not its short name clashes. */
export type SelectedSkill = Reasoned<Skill> & { names: string[] };

export type SelectedAgent = Reasoned<Agent> & { names: string[] };

export type SelectedCommand = Reasoned<Command> & { names: string[] };

/** The part of a loadout that domains decide. */
export interface Toolbox {
	plugins: Reasoned<PluginRef>[];
	skills: SelectedSkill[];
	agents: SelectedAgent[];
	commands: SelectedCommand[];
	hooks: Reasoned<Hook>[];
	servers: Reasoned<SelectedServer>[];
	/** What the domains ask of a repository that is not trusted. */
	withheld: string[];
	diagnostics: Diagnostic[];
}

export function selectToolbox(sources: Sources, domains: Domain[], env: Variables = sources.host.env): Toolbox {
	const { config, catalog, host } = sources;
	const plugins = new Map<string, Reasoned<PluginRef>>();
	const skills: Reasoned<Skill>[] = [];
	const agents: Reasoned<Agent>[] = [];
	const commands: Reasoned<Command>[] = [];
	const hooks = new Map<string, Reasoned<Hook>>();
	const servers: Reasoned<PickedServer>[] = [];
	const withheld = new Set<string>();
	const diagnostics: Diagnostic[] = [];

	for (const domain of domains) {
		const ownServers: Reasoned<{ server: Server }>[] = [];
		for (const [index, use] of domain.plugins.entries()) {
			const at = below(domain.at, "plugins", index);
			const ref = catalog.plugins.find(use.name, at());
			if (!catalog.plugins.isUsable(ref)) {
				withheld.add(`plugin ${ref.id}`);
				continue;
			}
			const plugin = catalog.plugin(ref);
			const reason = `domain ${domain.name} (${at()})`;
			if (!plugins.has(ref.id)) plugins.set(ref.id, { ...ref, path: plugin.remote?.root ?? ref.path, reason });
			diagnostics.push(...plugin.diagnostics);
			if (!hasUse(plugin) && plugin.diagnostics.length === 0) {
				diagnostics.push({
					source: at(),
					message: `Plugin "${ref.id}" has no skills, agents, commands, hooks or servers.`,
				});
			}
			// A plugin that failed to load has said so; its filters need not repeat it.
			const misses = plugin.diagnostics.length > 0 && plugin.skills.length === 0 ? [] : diagnostics;
			skills.push(
				...because(reason, filterComponents("skill", plugin.skills, use.skills, below(at, "skills"), misses)),
			);
			agents.push(
				...because(reason, filterComponents("agent", plugin.agents, use.agents, below(at, "agents"), misses)),
			);
			commands.push(
				...because(
					reason,
					filterComponents("command", plugin.commands, use.commands, below(at, "commands"), misses),
				),
			);
			for (const hook of use.hooks === false ? [] : plugin.hooks)
				hooks.set(hook.id, hooks.get(hook.id) ?? { ...hook, reason });
			if (use.mcp !== false) ownServers.push(...plugin.servers.map((server) => ({ server, reason })));
		}
		for (const skill of sharedSkills(sources, domain, diagnostics)) {
			if (skill.origin === "repository" && !config.trusted) withheld.add(`skill ${skill.name}`);
			else skills.push(skill);
		}
		for (const use of host.noMcp ? [] : pickServers(sources, domain, ownServers, diagnostics)) {
			if (needsTrust(use.server) && !config.trusted) withheld.add(`server ${use.server.name}`);
			else servers.push(use);
		}
	}
	return {
		plugins: [...plugins.values()],
		skills: uniteComponents(skills),
		agents: uniteComponents(agents),
		commands: uniteComponents(commands),
		hooks: [...hooks.values()],
		servers: uniteServers(servers, config.places.repository, env, diagnostics),
		withheld: [...withheld],
		diagnostics,
	};
}

export function hasUse({ skills, agents, commands, hooks, servers }: Plugin): boolean {
	return [skills, agents, commands, hooks, servers].some(({ length }) => length > 0);
}

function sharedSkills(
	{ catalog, config, host }: Sources,
	domain: Domain,
	diagnostics: Diagnostic[],
): Reasoned<Skill>[] {
	const { sharedSkills: wanted } = domain;
	if (!wanted) return [];
	const at = below(domain.at, "sharedSkills");
	const reason = `domain ${domain.name} (${at()})`;
	if (wanted === true) return because(reason, host.skills);
	const repository = catalog.repositorySkills();
	if (config.trusted) diagnostics.push(...repository.diagnostics);
	return because(reason, filterComponents("skill", [...host.skills, ...repository.items], wanted, at, diagnostics));
}

function because<T>(reason: string, items: T[]): Reasoned<T>[] {
	return items.map((item) => ({ ...item, reason }));
}
