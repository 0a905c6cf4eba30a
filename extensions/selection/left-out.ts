import { isDisabled, type Server } from "../catalog/servers.ts";
import type { Skill } from "../catalog/skills.ts";
import { type Diagnostic, errorMessage } from "../config/diagnostic.ts";
import type { Loadout } from "./loadout.ts";
import { listSkills } from "./prompt.ts";
import type { Sources } from "./selection.ts";
import { needsTrust, type SelectedServer } from "./servers.ts";
import { type Meter, toolboxTokens } from "./tokens.ts";
import { selectToolbox } from "./toolbox.ts";

export interface LeftOut {
	kind: "skill" | "agent" | "server";
	name: string;
	reason: string;
	tokens: number | null;
}

/**
 * What the user has and this session lacks: whatever a filter removed, another domain gives, or Pi or the
 * repository offers. A catalog's plugins that no domain names were never going to load, and are not read.
 */
export function findLeftOut(
	sources: Sources,
	loadout: Loadout,
	meter: Meter,
	diagnostics: Diagnostic[],
): { leftOut: LeftOut[]; saved: number } {
	const { config, catalog, host } = sources;
	const serverKey = ({ name, definition }: Server): string => `${name}\0${JSON.stringify(definition)}`;
	const seen = new Set([
		...[...loadout.skills, ...loadout.agents].map(({ path }) => path),
		...loadout.servers.map(({ server }) => serverKey(server)),
	]);
	const isNew = (key: string): boolean => !seen.has(key) && Boolean(seen.add(key));
	const skills: { skill: Skill; reason: string }[] = [];
	const servers: { use: SelectedServer; reason: string }[] = [];
	const agents: LeftOut[] = [];
	const offer = (
		reason: string,
		some: { skills?: Skill[]; agents?: { name: string; path: string }[]; servers?: Server[] },
	): void => {
		for (const skill of some.skills ?? []) if (isNew(skill.path)) skills.push({ skill, reason });
		for (const { name, path } of some.agents ?? [])
			if (isNew(path)) agents.push({ kind: "agent", name, reason, tokens: 0 });
		for (const server of (some.servers ?? []).filter((candidate) => isNew(serverKey(candidate)))) {
			const untrusted = needsTrust(server) && !config.trusted && "the repository is not trusted";
			const use = { name: server.name, server, config: { command: "", exposure: exposureOf(server) } };
			servers.push({
				use,
				reason: host.noMcp ?? (untrusted || (isDisabled(server) ? "disabled in its file" : reason)),
			});
		}
	};

	for (const ref of loadout.plugins) offer(`not picked from ${ref.id} by ${ref.reason}`, catalog.plugin(ref));
	for (const domain of config.domains.byName.values()) {
		if (loadout.selection.domains.includes(domain.name)) continue;
		try {
			const toolbox = selectToolbox(sources, [domain]);
			const reason = `domain ${domain.name} is off (${domain.at()})`;
			offer(reason, { ...toolbox, servers: toolbox.servers.map(({ server }) => server) });
		} catch (error) {
			diagnostics.push({ source: `domain ${domain.name}`, message: errorMessage(error) });
		}
	}
	offer("Pi has it, and no domain names it", { skills: host.skills, servers: host.servers.items });
	offer(config.trusted ? "the repository has it, and no domain names it" : "the repository is not trusted", {
		skills: catalog.repositorySkills().items,
		servers: [...catalog.repositoryServers().items, ...catalog.proxyServers().items],
	});

	const { lines } = listSkills(skills.map(({ skill }) => skill));
	const all = toolboxTokens(meter, {
		skills: [...loadout.skills, ...skills.map(({ skill, reason }) => ({ ...skill, reason, names: [] }))],
		servers: [...loadout.servers, ...servers.map(({ use, reason }) => ({ ...use, reason }))],
	});
	const loaded = toolboxTokens(meter, loadout);
	const leftOut: LeftOut[] = [
		...skills.map(({ skill: { name, path }, reason }) => {
			return { kind: "skill" as const, name, reason, tokens: meter.count(lines.get(path) ?? "") };
		}),
		...agents,
		...servers.map(({ use, reason }) => ({
			kind: "server" as const,
			name: use.name,
			reason,
			tokens: meter.server(use),
		})),
	];
	return { leftOut, saved: all.skills + all.mcp - loaded.skills - loaded.mcp };
}

function exposureOf({ origin, definition }: Server): SelectedServer["config"]["exposure"] {
	return origin === "pi" ? (definition.exposure as SelectedServer["config"]["exposure"]) : undefined;
}
