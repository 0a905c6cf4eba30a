import type { Catalog } from "../catalog/catalog.ts";
import type { Found } from "../catalog/disk.ts";
import type { Server } from "../catalog/servers.ts";
import type { Skill } from "../catalog/skills.ts";
import type { Variables } from "../catalog/variables.ts";
import type { Choice, Config } from "../config/config.ts";

export interface Selection {
	majorMode: string;
	/** Domains, never aliases. */
	domains: string[];
	profile: string | null;
	workspace: string | null;
}

/** What Pi and the process bring to a loadout. */
export interface Host {
	skills: Skill[];
	servers: Found<Server>;
	/** Why no server may start, if none may. */
	noMcp: string | undefined;
	env: Variables;
	/** The features that this release has. */
	features: readonly string[];
	/** Those that are on. One may bring a plugin. */
	minorModes?: string[];
}

/** All that a loadout depends on besides the selection. */
export interface Sources {
	config: Config;
	catalog: Catalog;
	host: Host;
}

/** An item of a loadout, with why it is there. */
export type Reasoned<T> = T & { reason: string };

export function toChoice({ majorMode, domains, profile, workspace = null }: Selection, source: string): Choice {
	return {
		majorMode: { value: majorMode, source },
		domains: { value: domains, source },
		profile: { value: profile, source },
		workspace: { value: workspace, source },
	};
}

/** Reads names that commas or spaces separate. `none` names nothing. */
export function parseDomains(text: string): string[] {
	return text.split(/[\s,]+/).filter((name) => name && name !== "none");
}

/** Reads a profile or a workspace, which may be `none`. */
export function parseOptional(text: string): string | null {
	return ["", "none"].includes(text.trim()) ? null : text.trim();
}
