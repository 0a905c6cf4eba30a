import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { readPiServers } from "../catalog/pi-servers.ts";
import { piSkill, type Skill } from "../catalog/skills.ts";
import type { Host, Sources } from "../selection/selection.ts";
import { BUILTIN_OFF, personalPiSettings } from "./mcp-client.ts";
import type { Session } from "./session.ts";

export function readHost(
	{ pi, args, servers, features, sources, minorModes, child }: Session,
	ctx: ExtensionContext,
): Host {
	const client = servers.client();
	const off = args.noMcp
		? "--no-mcp"
		: client === "none" || (client === "pi" && isOffInProject(pi))
			? "Pi's MCP support is off"
			: undefined;
	return {
		skills: readPiSkills(pi, sources?.host.skills),
		// Another client reads Pi's files by its own rules, so those servers are not Po's to give or take.
		servers:
			client === "other"
				? { items: [], diagnostics: [] }
				: readPiServers(child?.home ?? ctx.cwd, ctx.isProjectTrusted()),
		noMcp: off,
		env: process.env,
		features: features.available,
		minorModes: minorModes.on(),
	};
}

/** In the personal settings the same entry may be Po's own doing, which `shouldHostMcp` has weighed. */
function isOffInProject(pi: ExtensionAPI): boolean {
	if (!pi.getSettings().extensions?.includes(BUILTIN_OFF)) return false;
	return !personalPiSettings().getGlobalSettings().extensions?.includes(BUILTIN_OFF);
}

/** The skills that Pi found. Returns `known` itself if they have not changed. */
export function readPiSkills(pi: ExtensionAPI, known: Skill[] = []): Skill[] {
	const found = pi.getCommands().filter(({ source }) => source === "skill");
	const same = found.length === known.length && found.every(({ sourceInfo }, i) => sourceInfo.path === known[i]?.path);
	if (same) return known;
	return found.map(({ name, description = "", sourceInfo }) =>
		piSkill(name.slice("skill:".length), description, sourceInfo.path),
	);
}

/** The `po` program runs its commands without Pi's MCP client, and the servers count all the same. */
export function withMcp({ args }: Session, ctx: ExtensionContext, sources: Sources): Sources {
	const servers = readPiServers(ctx.cwd, ctx.isProjectTrusted());
	return { ...sources, host: { ...sources.host, servers, noMcp: args.noMcp ? "--no-mcp" : undefined } };
}
