import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { attempt, type Diagnostic } from "../config/diagnostic.ts";
import { isRecord } from "../config/record.ts";
import { type Agent, findAgents } from "./agents.ts";
import { type Command, findCommands } from "./commands.ts";
import { isFolder, isPresent, readJson, requireInside, strings } from "./disk.ts";
import { type Hook, hooksOf } from "./hooks.ts";
import { type Manifest, readManifests } from "./manifest.ts";
import type { PluginRef } from "./plugin-ref.ts";
import { FILES, isCached, type Remote, toRemote } from "./remote.ts";
import { readServerFile, type Server, serversOf } from "./servers.ts";
import { findSkills, type Skill } from "./skills.ts";

/** What a component knows of its plugin. */
export interface PluginInfo {
	id: string;
	name: string;
	root: string;
	/** A writable folder that outlives updates. */
	data: string;
}

export interface Plugin {
	skills: Skill[];
	agents: Agent[];
	commands: Command[];
	hooks: Hook[];
	servers: Server[];
	/** Its source, if that is elsewhere. */
	remote: Remote | undefined;
	diagnostics: Diagnostic[];
}

interface Reading {
	plugin: PluginInfo;
	/** The folder that no path or link may leave: the marketplace, or else the plugin. */
	boundary: string;
	manifests: Manifest[];
	/** The marketplace entry lists the whole set of skills. */
	exactSkills: boolean;
	diagnostics: Diagnostic[];
}

const COMPONENT_KEYS = ["skills", "agents", "commands", "hooks", "mcpServers"];

/** Reads a plugin's components: all that any host would find in it. */
export function readPlugin(ref: PluginRef, personal: string): Plugin {
	const diagnostics: Diagnostic[] = [];
	const remote = ref.path ? undefined : attempt(diagnostics, ref.source, () => toRemote(ref.descriptor, personal));
	const reading =
		diagnostics.length === 0 && attempt(diagnostics, ref.source, () => open(ref, remote, personal, diagnostics));
	if (!reading) return { skills: [], agents: [], commands: [], hooks: [], servers: [], remote, diagnostics };
	const { plugin, boundary } = reading;
	return {
		skills: skills(reading),
		agents: findAgents(replacingPaths(reading, "agents"), boundary, plugin, diagnostics),
		commands: findCommands(replacingPaths(reading, "commands"), boundary, plugin, diagnostics),
		hooks: hooks(reading),
		servers: servers(reading),
		remote,
		diagnostics,
	};
}

function open(ref: PluginRef, remote: Remote | undefined, personal: string, diagnostics: Diagnostic[]): Reading {
	const { id, name, marketplace } = ref;
	const root = remote?.root ?? ref.path ?? "";
	if (remote && !isCached(remote)) throw new Error(`Plugin "${id}" has not been fetched. /po sync does that.`);
	if (!isFolder(root)) throw new Error(`Plugin "${id}" is missing: ${root} is not a folder.`);
	const boundary = remote ? join(remote.entry, FILES) : (marketplace?.root ?? root);
	const plugin = { id, name, root, data: join(personal, "plugin-data", id.replace(/[^\p{L}\d@_-]/gu, "-")) };
	let manifests = [...readManifests(requireInside(boundary, root), diagnostics)];
	if (!marketplace) return { plugin, boundary, manifests, exactSkills: false, diagnostics };

	const { entry } = marketplace;
	if (entry.strict === false) {
		const rival = manifests.find(({ layout, data }) => layout === "claude" && declaresComponents(data));
		if (rival) diagnostics.push({ source: rival.file, message: `Ignored: the entry of "${id}" has strict: false.` });
		manifests = [];
	}
	const exactSkills = entry.skills !== undefined && (entry.strict === false || root === marketplace.root);
	if (declaresComponents(entry)) manifests.push({ layout: "claude", file: ref.source, data: entry });
	return { plugin, boundary, manifests, exactSkills, diagnostics };
}

function declaresComponents(data: Record<string, unknown>): boolean {
	return COMPONENT_KEYS.some((key) => key in data);
}

function skills(reading: Reading): Skill[] {
	const { plugin, manifests, exactSkills, boundary, diagnostics } = reading;
	const declared = declaredPaths(reading, exactSkills ? manifests.slice(-1) : manifests, "skills");
	const usual = exactSkills ? [] : existing(plugin.root, "skills");
	const folders = [...usual, ...declared];
	if (folders.length === 0 && !exactSkills && existsSync(join(plugin.root, "SKILL.md"))) folders.push(plugin.root);
	// Codex loads a skill that sits inside another. To Claude Code it is one of the outer skill's files.
	const nested = !exactSkills && manifests.some(({ layout }) => layout === "codex");
	return findSkills(folders, { boundary, plugin, nested }, diagnostics);
}

/** A manifest's paths for `key` replace the usual folder. */
function replacingPaths(reading: Reading, key: string): string[] {
	const { plugin, manifests } = reading;
	const replaced = manifests.some(({ data }) => data[key] !== undefined);
	return [...(replaced ? [] : existing(plugin.root, key)), ...declaredPaths(reading, manifests, key)];
}

/** Each host's manifest may name the same hooks in its own way, so only one host's count: Claude Code's if it has any. */
function hooks(reading: Reading): Hook[] {
	const { plugin, manifests, boundary, diagnostics } = reading;
	const claude = manifests.filter(({ layout }) => layout === "claude");
	const replacing = claude.length > 0 ? undefined : manifests.find(({ data }) => data.hooks !== undefined);
	const declaring = replacing ? [replacing] : claude;
	const files = [
		...(replacing ? [] : existing(plugin.root, "hooks/hooks.json", "hooks.json").slice(0, 1)),
		...declaredPaths(reading, declaring, "hooks"),
	];
	const read = (file: string, data: () => Record<string, unknown>): Hook[] =>
		attempt(diagnostics, file, () => hooksOf(data(), file, plugin)) ?? [];
	return [
		...[...new Set(files)].flatMap((file) => read(file, () => readJson(requireInside(boundary, file)))),
		...declaring.flatMap(({ file, data }) =>
			[data.hooks]
				.flat()
				.filter(isRecord)
				.flatMap((inline) => read(file, () => inline)),
		),
	];
}

function servers(reading: Reading): Server[] {
	const { plugin, manifests, boundary, diagnostics } = reading;
	const declaring = manifests.filter(({ data }) => data.mcpServers !== undefined);
	// A Codex manifest's servers replace the usual file; the others add to it.
	const replaced = declaring.length > 0 && manifests.every(({ layout }) => layout === "codex");
	const files = new Set([
		...declaredPaths(reading, declaring, "mcpServers"),
		...(replaced ? [] : existing(plugin.root, "mcp.json", ".mcp.json")),
	]);
	const owner = { origin: "plugin", plugin } as const;
	const all = [
		...declaring.flatMap(({ file, data }) =>
			[data.mcpServers].flat().flatMap((inline) => (isRecord(inline) ? serversOf(inline, file, owner) : [])),
		),
		...[...files].flatMap(
			(file) => attempt(diagnostics, file, () => readServerFile(requireInside(boundary, file), owner)) ?? [],
		),
	];
	return all.filter((server) => all.find(({ name }) => name === server.name) === server);
}

/** The paths that manifests give for `key`, also under a host's name in Agent Plugins' `extensions`. */
function declaredPaths({ plugin, diagnostics }: Reading, manifests: Manifest[], key: string): string[] {
	return manifests.flatMap(({ file, data }) => {
		const sections = [data, ...Object.values(isRecord(data.extensions) ? data.extensions : {})].filter(isRecord);
		return sections
			.flatMap((section) => strings(section[key]))
			.flatMap((written) => {
				const path = resolve(plugin.root, written.replace(/^\$\{\w*PLUGIN_ROOT\}/, "."));
				if (existsSync(path)) return [path];
				// Many manifests name the usual folder whether or not the plugin has one.
				if (path !== join(plugin.root, key)) diagnostics.push({ source: file, message: `${written} is missing.` });
				return [];
			});
	});
}

function existing(folder: string, ...names: string[]): string[] {
	return names.map((name) => join(folder, name)).filter((path) => isPresent(path));
}
