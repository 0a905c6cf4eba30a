import { readdirSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_DIR_NAME } from "@earendil-works/pi-coding-agent";
import { replaceControlCharacters, truncateToWidth } from "@earendil-works/pi-tui";
import { openCatalog } from "../catalog/catalog.ts";
import { isFolder, isInside, strings } from "../catalog/disk.ts";
import { hooksOfGroup } from "../catalog/hooks.ts";
import type { Server } from "../catalog/servers.ts";
import { repositoryWorkflows, workflowName } from "../catalog/workflows.ts";
import { type Config, loadConfig } from "../config/config.ts";
import { attempt, errorMessage } from "../config/diagnostic.ts";
import type { Places } from "../config/places.ts";

const MAX_COMMAND_LINES = 8;
const MAX_NAMES = 6;

/** Lists what trusting would allow. It reads the repository's files and runs none of them. */
export async function trustQuestion(places: Places): Promise<string> {
	const items = await loadConfig(places, true).then(inventory, (error) => [
		`Its configuration, which has an error: ${errorMessage(error)}`,
	]);
	const piFolder = join(places.repository, CONFIG_DIR_NAME);
	if (isFolder(piFolder)) items.push(...listing(`Pi's own ${CONFIG_DIR_NAME}`, readdirSync(piFolder)));
	return [
		`Trust ${replaceControlCharacters(places.repository)}?`,
		"",
		"Po and Pi could then load and run:",
		...items.map((item) => `  ${truncateToWidth(replaceControlCharacters(item), 300, "…")}`),
		"",
		"Trust covers the folder, with any later change to it.",
	].join("\n");
}

function inventory(config: Config): string[] {
	const { repository, local } = config.places;
	const catalog = openCatalog(config);
	const isLocal = (source: string): boolean => local !== undefined && source.startsWith(local);
	const domains = [...config.domains.byName.values()].filter(({ at }) => isLocal(at()));
	const used = [...config.domains.byName.values()].flatMap(({ plugins, at }) =>
		plugins
			.flatMap(({ name }) => attempt([], "", () => catalog.plugins.find(name, "")) ?? [])
			.filter(({ path }) => isLocal(at()) || (path && isInside(repository, path))),
	);
	const plugins = [...new Set(used.map(({ id }) => id))].flatMap((id) => used.find((ref) => ref.id === id) ?? []);
	const servers = [
		...plugins.flatMap((ref) => catalog.plugin(ref).servers),
		...catalog.repositoryServers().items,
		...catalog.proxyServers().items,
	];
	const { defaultPackages, layers } = config.modes;
	const packages = [defaultPackages, ...layers.values().map((layer) => layer.packages)].flat();
	const profiles = catalog.profiles().items.filter(({ source }) => isLocal(source));
	const names = (items: { name: string }[]): string[] => items.map(({ name }) => name);
	const hooks = [
		...[...config.hookGroups.values()].filter(({ at }) => isLocal(at())).flatMap(hooksOfGroup),
		...plugins.flatMap((ref) => catalog.plugin(ref).hooks),
	];
	const downloads = plugins.flatMap((ref) => catalog.plugin(ref).remote?.source ?? []);
	return [
		...hooks
			.slice(0, MAX_COMMAND_LINES)
			.map(({ event, command, args = [] }) => `Hook ${event}: ${[command, ...args].join(" ")}`),
		...listing(
			"More hooks",
			hooks.slice(MAX_COMMAND_LINES).map(({ event }) => event),
		),
		...listing(
			"Downloads",
			downloads.map((source) => (source.kind === "git" ? source.url : `npm:${source.name}`)),
		),
		...servers.slice(0, MAX_COMMAND_LINES).map((server) => `Server ${server.name}: ${commandLine(server)}`),
		...listing("More servers", names(servers.slice(MAX_COMMAND_LINES))),
		...listing("Plugins", names(plugins)),
		...listing("Packages", names(packages.filter(({ source }) => isLocal(source)))),
		...listing("Domains", names(domains)),
		...listing("Workflows", repositoryWorkflows(repository).map(workflowName)),
		...listing("Workspaces", names(config.workspaces)),
		...listing("Skills", names(catalog.repositorySkills().items)),
		...listing("Profiles", names(profiles)),
		...listing("Variables", [...new Set(profiles.flatMap(({ env }) => Object.keys(env)))]),
		...(local ? ["The settings in .po"] : []),
	];
}

function commandLine({ definition }: Server): string {
	return strings([definition.url, definition.command, definition.args].flat()).join(" ");
}

function listing(label: string, names: string[]): string[] {
	const more = names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : "";
	return names.length > 0 ? [`${label}: ${names.slice(0, MAX_NAMES).join(", ")}${more}`] : [];
}
