import type { Diagnostic } from "./diagnostic.ts";
import { type Domains, mergeDomains } from "./domains.ts";
import { readLayers, readSource, type Sourced } from "./files.ts";
import { type HookGroup, loadHookGroups } from "./hook-groups.ts";
import { type Modes, mergeModes } from "./modes.ts";
import type { Places } from "./places.ts";
import { mergeProfiles, type Profiles } from "./profiles.ts";
import { mergeSettings, type Settings } from "./settings.ts";
import { readWorkspaces, type Workspace } from "./workspaces.ts";

/** A value for each axis of a selection, with where it came from. */
export interface Choice {
	majorMode: Sourced<string>;
	domains: Sourced<string[]>;
	profile: Sourced<string | null>;
	workspace: Sourced<string | null>;
}

export interface Config {
	places: Places;
	/** Whether the repository's files count. */
	trusted: boolean;
	settings: Settings;
	modes: Modes;
	domains: Domains;
	profiles: Profiles;
	hookGroups: ReadonlyMap<string, HookGroup>;
	workspaces: Workspace[];
	/** What a session starts with when no flag, stored selection or variable says otherwise. */
	defaults: Choice;
	diagnostics: Diagnostic[];
}

/** Reads, validates and merges the files. An error's message begins with the file and line. */
export async function loadConfig(places: Places, trusted: boolean): Promise<Config> {
	const diagnostics: Diagnostic[] = [];
	const settingsFiles = await readLayers("config", places, trusted);
	const settings = mergeSettings(settingsFiles, diagnostics);
	for (const { data, at } of settingsFiles) {
		if (data.workspaces)
			diagnostics.push({
				source: at("workspaces"),
				message: "Ignored. Workspaces belong in the repository's .po/workspaces.yaml.",
			});
	}
	const modes = mergeModes(await readLayers("modes", places, trusted));
	const domains = mergeDomains(await readLayers("domains", places, trusted));
	const profiles = mergeProfiles(await readLayers("profiles", places, trusted));
	const local = trusted ? places.local : undefined;
	const hookGroups = await loadHookGroups(places, trusted);
	const workspaces = readWorkspaces(local ? await readSource("workspaces", local, places.repository) : undefined);
	const sole = workspaces.length === 1 ? workspaces[0] : undefined;

	const file = settingsFiles.findLast(({ data }) => data.selection);
	const selected = <T>(key: keyof Choice, value: T | undefined): Sourced<T> | undefined =>
		file && value !== undefined ? { value, source: file.at("selection", key) } : undefined;
	const selection = file?.data.selection;
	const defaults: Choice = {
		majorMode: selected("majorMode", selection?.majorMode) ?? modes.default,
		domains: selected("domains", selection?.domains) ?? domains.default,
		profile: selected("profile", selection?.profile) ?? profiles.default,
		workspace: { value: sole?.name ?? null, source: sole?.source ?? "fallback" },
	};
	return deepFreeze({
		places: { ...places },
		trusted,
		settings,
		modes,
		domains,
		profiles,
		hookGroups,
		workspaces,
		defaults,
		diagnostics,
	});
}

export function deepFreeze<T>(value: T): T {
	if (typeof value !== "object" || value === null || Object.isFrozen(value)) return value;
	Object.freeze(value);
	for (const item of value instanceof Map ? value.values() : Object.values(value)) deepFreeze(item);
	return value;
}
