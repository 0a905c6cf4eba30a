import { isDeepStrictEqual } from "node:util";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { openCatalog } from "../catalog/catalog.ts";
import { type Choice, type Config, loadConfig } from "../config/config.ts";
import type { Diagnostic } from "../config/diagnostic.ts";
import { findPlaces, type Places } from "../config/places.ts";
import { emptyLoadout, type Loadout, resolveLoadout } from "../selection/loadout.ts";
import type { Selection, Sources } from "../selection/selection.ts";
import { BuiltinTools } from "./builtin-tools.ts";
import { EntryKind } from "./entries.ts";
import { type FeatureModules, Features } from "./features.ts";
import type { Handoff } from "./handoff.ts";
import { readHost, readPiSkills } from "./host.ts";
import type { Args } from "./launch.ts";
import { Servers } from "./servers.ts";
import { Trust } from "./trust.ts";

export const selectionEntry = new EntryKind<Selection>("po-selection", 1);

/** Gives the axes to set, once the configuration that they must fit is known. */
export type Change = (config: Config) => Partial<Choice>;

/** A loadout that is ready to apply. */
export interface Plan {
	sources: Sources;
	loadout: Loadout;
	chosen: Partial<Choice>;
	/** The repository has something to give and the user has not been asked. */
	trustPending: boolean;
}

/** The live loadout of one Pi session, and the only way to change it: `plan`, then `apply`. */
export class Session {
	readonly pi: ExtensionAPI;
	readonly args: Args;
	readonly trust: Trust;
	readonly servers: Servers;
	readonly features: Features;
	readonly builtinTools: BuiltinTools;
	loadout: Loadout = emptyLoadout();
	/** Absent while the configuration is invalid. */
	sources: Sources | undefined;
	/** The axes that the user has chosen. The others follow the configuration's defaults. */
	chosen: Partial<Choice> = {};
	/** Why `loadout` is not what was chosen. */
	error: unknown;
	trustPending = false;
	/** Set when the next runtime must run the MCP client itself. */
	wantsMcpHost: boolean;
	/** What went wrong in applying the loadout, as opposed to resolving it. */
	problems: Diagnostic[] = [];
	private readonly listeners: ((ctx: ExtensionContext) => void)[] = [];
	private queue: Promise<unknown> = Promise.resolve();

	constructor(pi: ExtensionAPI, args: Args, modules: FeatureModules, hostMcp: boolean, handoff?: Handoff) {
		this.pi = pi;
		this.args = args;
		this.trust = new Trust(pi, args, handoff?.trustAnswers);
		this.servers = new Servers(pi, args, hostMcp);
		this.features = new Features(modules);
		this.builtinTools = new BuiltinTools(pi);
		this.wantsMcpHost = hostMcp;
	}

	/** Reads the files afresh and resolves `change` over `kept`. Throws if it cannot, with the session untouched. */
	async plan(ctx: ExtensionContext, change: Change, { mayAsk = ctx.hasUI, kept = {} } = {}): Promise<Plan> {
		const places = findPlaces(ctx.cwd);
		let trusted = await this.trust.decision(ctx, places);
		if (trusted === undefined && mayAsk && places.local) trusted = await this.trust.ask(ctx, places);
		this.trustPending = trusted === undefined && places.local !== undefined;
		const sources = await this.readSources(ctx, places, trusted ?? false);
		const chosen = change(sources.config);
		const loadout = resolveLoadout(sources, { ...sources.config.defaults, ...kept, ...chosen });
		const trustPending = trusted === undefined && (this.trustPending || loadout.withheld.length > 0);
		if (trustPending && mayAsk) {
			await this.trust.ask(ctx, places);
			return this.plan(ctx, change, { kept });
		}
		await this.features.load(this, loadout.features);
		return { sources, loadout, chosen, trustPending };
	}

	/** The files as they are now, for a picker or a listing. */
	async currentSources(ctx: ExtensionContext): Promise<Sources> {
		const places = findPlaces(ctx.cwd);
		return this.readSources(ctx, places, (await this.trust.decision(ctx, places)) ?? false);
	}

	/** `restored` says that Pi has just rebuilt the session from its transcript. */
	apply(ctx: ExtensionContext, { sources, loadout, chosen, trustPending }: Plan, restored = false): void {
		Object.assign(this, { sources, chosen, trustPending, error: undefined });
		if (!this.servers.canApply(loadout.servers, sources.host.servers.items)) this.wantsMcpHost = true;
		this.install(ctx, loadout, restored);
	}

	/** Keeps `fallback` in force because `error` stands in the way of what was chosen. */
	async fallBack(ctx: ExtensionContext, error: unknown, fallback: Loadout): Promise<void> {
		this.error = error;
		// If only a name was wrong, completion can still offer the right ones.
		this.sources = await this.currentSources(ctx).catch(() => undefined);
		await this.features.load(this, fallback.features);
		this.install(ctx, fallback, true);
	}

	/** Runs changes one at a time. A prompt waits for them all with `settled`. */
	exclusively<T>(change: () => Promise<T>): Promise<T> {
		const result = this.queue.then(change);
		this.queue = result.catch(() => {});
		return result;
	}

	async settled(): Promise<void> {
		await this.queue;
		await this.servers.declared();
	}

	/** The loadout, brought up to date with the skills that other extensions have given Pi since it was made. */
	refreshed(): Loadout {
		if (!this.sources || this.error) return this.loadout;
		const { host } = this.sources;
		const skills = readPiSkills(this.pi, host.skills);
		if (skills !== host.skills) {
			this.sources = { ...this.sources, host: { ...host, skills } };
			this.loadout = resolveLoadout(this.sources, this.loadout.choice);
		}
		return this.loadout;
	}

	/** What a switch, a reload or `/new` starts from. While the loadout is a stand-in, that is what was asked for. */
	liveChoice(): Partial<Choice> {
		const { choice, selection } = this.loadout;
		if (this.error || this.trustPending) return this.chosen;
		return { ...choice, domains: { ...choice.domains, value: selection.domains } };
	}

	/** Stores the selection on the branch, unless it is there already or is only a fallback. */
	record(ctx: ExtensionContext): void {
		const { selection } = this.loadout;
		if (this.error || isDeepStrictEqual(selectionEntry.latest(ctx), selection)) return;
		selectionEntry.append(this.pi, selection);
	}

	onChange(listener: (ctx: ExtensionContext) => void): void {
		this.listeners.push(listener);
	}

	private async readSources(ctx: ExtensionContext, places: Places, trusted: boolean): Promise<Sources> {
		const config = await loadConfig(places, trusted);
		return { config, catalog: openCatalog(config), host: readHost(this, ctx) };
	}

	private install(ctx: ExtensionContext, loadout: Loadout, restored: boolean): void {
		this.loadout = loadout;
		this.problems = [];
		this.features.apply(ctx, loadout.features);
		this.servers.apply(loadout.servers, restored && ctx.sessionManager.getBranch().some(isMessage), this.problems);
		for (const listener of this.listeners) listener(ctx);
	}
}

function isMessage({ type }: { type: string }): boolean {
	return type === "message";
}
