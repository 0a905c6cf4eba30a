import type { McpServerConfig } from "@earendil-works/pi-coding-agent";
import { translateServer } from "../catalog/server-config.ts";
import { isDisabled, type Server } from "../catalog/servers.ts";
import type { Variables } from "../catalog/variables.ts";
import { type Diagnostic, errorMessage } from "../config/diagnostic.ts";
import type { Domain } from "../config/domains.ts";
import { compareNames, matchesPattern, unknownName } from "../config/names.ts";
import type { Exposure } from "../config/schema/domains.ts";
import { qualify } from "./qualify.ts";
import type { Reasoned, Sources } from "./selection.ts";

export interface PickedServer {
	server: Server;
	exposure: Exposure | undefined;
}

export interface SelectedServer {
	name: string;
	server: Server;
	/** Ready for Pi, with variables expanded. It may hold secrets. */
	config: McpServerConfig;
}

const WIDEST_FIRST: Exposure[] = ["direct", "deferred", "codemode", "hidden"];

/** The servers that one domain asks for, trusted or not. `own` are those of its plugins. */
export function pickServers(
	{ catalog, host, config }: Sources,
	domain: Domain,
	own: Reasoned<{ server: Server }>[],
	diagnostics: Diagnostic[],
): Reasoned<PickedServer>[] {
	const { mcp } = domain;
	if (!mcp) return own.filter(({ server }) => !isDisabled(server)).map((use) => ({ ...use, exposure: undefined }));

	const pick = (key: "servers" | "proxy", offered: Server[]): Reasoned<{ server: Server }>[] =>
		(mcp[key] ?? []).flatMap((pattern, index) => {
			const source = domain.at("mcp", key, index);
			const named = offered.filter((server) => isNamed(server, pattern));
			if (named.length === 0 && !pattern.includes("*")) {
				const visible = offered.filter((server) => config.trusted || !needsTrust(server)).map(({ name }) => name);
				diagnostics.push({ source, message: unknownName("server", pattern, visible) });
			}
			return named.map((server) => ({ server, reason: `domain ${domain.name} (${source})` }));
		});
	const none = { items: [], diagnostics: [] };
	const repository = mcp.servers?.some((pattern) => !pattern.includes("*")) ? catalog.repositoryServers() : none;
	const proxy = mcp.proxy?.length ? catalog.proxyServers() : none;
	if (config.trusted) diagnostics.push(...repository.diagnostics, ...proxy.diagnostics);
	const offered = [...own.map(({ server }) => server), ...repository.items, ...host.servers.items];
	const picked = [...pick("servers", offered), ...pick("proxy", proxy.items)];

	const exposures = Object.entries(mcp.exposure ?? {});
	for (const [pattern] of exposures) {
		if (picked.some(({ server }) => matchesPattern(pattern, server.name))) continue;
		const message = `"${pattern}" matches none of the servers that this domain's mcp lists.`;
		diagnostics.push({ source: domain.at("mcp", "exposure", pattern), message });
	}
	const exposureOf = ({ name }: Server): Exposure | undefined =>
		(exposures.find(([key]) => key === name) ?? exposures.find(([key]) => matchesPattern(key, name)))?.[1];
	return picked.map((use) => ({ ...use, exposure: exposureOf(use.server) }));
}

export function needsTrust({ origin }: Server): boolean {
	return origin === "repository" || origin === "proxy";
}

function isNamed(server: Server, pattern: string): boolean {
	if (pattern === server.name || pattern === piName(server.name)) return true;
	return server.origin !== "repository" && !isDisabled(server) && matchesPattern(pattern, server.name);
}

/** The union of what the domains picked, translated for Pi and named so that no two clash. */
export function uniteServers(
	picked: Reasoned<PickedServer>[],
	repository: string,
	env: Variables,
	diagnostics: Diagnostic[],
): Reasoned<SelectedServer>[] {
	const rank = ({ server }: PickedServer): string => `${server.name}\0${server.plugin?.id ?? ""}\0${server.file}`;
	const sorted = picked.toSorted((a, b) => compareNames(rank(a), rank(b)));
	const selected = [...Map.groupBy(sorted, ({ server }) => identity(server)).values()].flatMap((uses) => {
		const { server, reason } = uses[0] as Reasoned<PickedServer>;
		const report = (problem: string): number =>
			diagnostics.push({ source: server.file, message: `Server "${server.name}": ${problem}` });
		try {
			const { config, unset } = translateServer(server, repository, env);
			if (unset.length > 0) report(`${unset.join(", ")} is not set.`);
			const exposure = WIDEST_FIRST.find((wanted) => uses.some((use) => use.exposure === wanted));
			return [{ name: server.name, server, reason, config: exposure ? { ...config, exposure } : config }];
		} catch (error) {
			report(errorMessage(error));
			return [];
		}
	});
	return qualify(selected, ({ server }) => allNames(server), serverNamespace);
}

/** Plugins that define a server alike, with nothing of their own in it, share one. */
function identity({ name, file, origin, strict, definition }: Server): string {
	const text = JSON.stringify(definition);
	const portable = origin === "plugin" && ("url" in definition || !strict) && !/PLUGIN_|"cwd"|"\.\.?\//.test(text);
	return `${name}\0${portable ? text : file}`;
}

function allNames({ name, origin, plugin }: Server): string[] {
	if (origin === "pi") return [name];
	const owners = plugin ? [plugin.name, plugin.id.replace(/.*@/, ""), plugin.id] : [origin];
	return [name, ...owners.map((owner) => `${owner}-${name}`)].map(piName);
}

function piName(name: string): string {
	return name.replace(/[^\w-]+/g, "-");
}

/** The prefix of a server's tools. Pi treats `-` and `_` in server names as the same. */
export function serverNamespace(name: string): string {
	return `mcp__${name.replaceAll("-", "_")}`;
}

export function serverOfTool(servers: SelectedServer[], tool: string): SelectedServer | undefined {
	return servers.find(({ name }) => tool.startsWith(`${serverNamespace(name)}__`));
}
