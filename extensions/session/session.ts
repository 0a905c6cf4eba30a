import { EventEmitter } from "node:events";
import { isDeepStrictEqual } from "node:util";
import type { ExtensionAPI, ExtensionContext, UsageRecord } from "@earendil-works/pi-coding-agent";
import type { Action } from "../api.ts";
import { openCatalog } from "../catalog/catalog.ts";
import type { Command } from "../catalog/commands.ts";
import { isCached } from "../catalog/remote.ts";
import type { Skill } from "../catalog/skills.ts";
import { type Choice, type Config, loadConfig } from "../config/config.ts";
import { attempt, type Diagnostic } from "../config/diagnostic.ts";
import { loadHookGroups } from "../config/hook-groups.ts";
import { findPlaces, type Places } from "../config/places.ts";
import { emptyLoadout, type Loadout, resolveLoadout } from "../selection/loadout.ts";
import { selectHookRows } from "../selection/mode.ts";
import type { Selection, Sources } from "../selection/selection.ts";
import { type Brief, forChild } from "./children/brief.ts";
import type { ChildResources } from "./children/resources.ts";
import { EntryKind } from "./entries.ts";
import { type Delegated, type FeatureModules, Features } from "./features.ts";
import { fetchMissing, remotePlugins } from "./fetch/missing.ts";
import type { FileChange } from "./files/changes.ts";
import { Snapshots } from "./files/snapshots.ts";
import type { Handoff } from "./handoff.ts";
import { readHost, readPiSkills } from "./host.ts";
import { type Args, launcherCall, mayDownload, runsOnlyPoCommand } from "./launch.ts";
import { shouldHostMcp } from "./mcp-client.ts";
import { hasMessages } from "./messages.ts";
import { minorModeOffers } from "./minor-mode-tool.ts";
import { MinorModes } from "./minor-modes.ts";
import { type Importer, Packages } from "./packages/packages.ts";
import { Servers } from "./servers.ts";
import { environmentOffers } from "./shell.ts";
import { Tools } from "./tools.ts";
import { Trust, withTrustHint } from "./trust.ts";

export const selectionEntry = new EntryKind<Selection>("po-selection", 1);

/** Gives the axes to set, once the configuration that they must fit is known. */
export type Change = (config: Config) => Partial<Choice>;

/** What a runtime starts from. */
export interface Launch {
	args: Args;
	modules: FeatureModules;
	importer: Importer;
	handoff?: Handoff;
	child?: Brief;
	resources: ChildResources;
	start(pi: ExtensionAPI, launch: Launch): Promise<Session>;
}

export interface Loading {
	change?: Change;
	/** Whether the trust question may be asked. */
	mayAsk?: boolean;
	/** Pi has just rebuilt the session from its transcript. */
	restored?: boolean;
}

/** A listener answers by adding to the list that it is given. */
interface SessionEvents {
	loadout: [ExtensionContext];
	fileChange: [FileChange];
	childUsage: [UsageRecord["usage"]];
	/** A subagent has started, ended or been restored. */
	subagent: [Delegated];
	/** The user has run a skill or a plugin's command. */
	invoked: [kind: "skill" | "command", Skill | Command];
	compacting: [ExtensionContext, objections: Promise<boolean>[]];
	compacted: [ExtensionContext, summary: string, followUps: Promise<unknown>[]];
	restate: [ExtensionContext, lines: string[]];
}

/** The live loadout of one Pi session, and the only way to change it. */
export class Session {
	readonly pi: ExtensionAPI;
	readonly args: Args;
	readonly launch: Launch;
	/** Set in a child session. */
	readonly child: Brief | undefined;
	readonly trust: Trust;
	readonly servers: Servers;
	readonly features: Features;
	readonly tools: Tools;
	readonly snapshots: Snapshots;
	readonly packages: Packages;
	readonly minorModes: MinorModes;
	/** What other extensions offer to calendar events. */
	readonly actions = new Map<string, Action>();
	/** The SessionStart hooks that need not run again after a reload. */
	readonly startedHooks = new Set<string>();
	/** How parts of Po that do not import each other hear of each other. */
	readonly events = new EventEmitter<SessionEvents>();
	loadout: Loadout = emptyLoadout();
	/** Absent while the configuration is invalid. */
	sources: Sources | undefined;
	/** The live selection, or what was asked for while there is an `error`. A missing axis follows the defaults. */
	chosen: Partial<Choice> = {};
	/** Why `loadout` is not what was chosen. */
	error: unknown;
	/** Set when the next runtime must run the MCP client itself. */
	wantsMcpHost: boolean;
	/** What went wrong in applying the loadout, as opposed to resolving it. */
	problems: Diagnostic[] = [];
	/** Cleared while a goal is paused, so that background work tells the agent and starts no run. */
	mayWake = true;
	private recorded: Selection | undefined;
	private queue: Promise<unknown> = Promise.resolve();

	constructor(pi: ExtensionAPI, launch: Launch) {
		const { args, modules, importer, handoff, child } = launch;
		const hostMcp = child?.hostMcp ?? shouldHostMcp(args, handoff);
		this.launch = launch;
		this.child = child;
		this.pi = pi;
		this.args = args;
		this.trust = new Trust(pi, args, handoff?.trustAnswers);
		this.servers = new Servers(pi, args, hostMcp);
		this.features = new Features(modules);
		this.packages = new Packages(pi, importer, args.model !== undefined);
		this.minorModes = new MinorModes(this);
		this.tools = new Tools(pi, (tool) => this.packages.ownerOf(tool), args.tools);
		this.snapshots = new Snapshots(pi);
		this.wantsMcpHost = hostMcp;
	}

	/** Reads the files afresh and applies `change` on top of `chosen`. If it throws, nothing has changed. */
	async load(ctx: ExtensionContext, { change, mayAsk = ctx.hasUI, restored = false }: Loading): Promise<void> {
		const places = findPlaces(ctx.cwd);
		const trusted = await this.trust.decision(ctx, places);
		const askAndRetry = async (): Promise<void> => {
			await this.trust.ask(ctx, places);
			await this.load(ctx, { change, mayAsk, restored });
		};
		if (trusted === undefined && mayAsk && places.local) return askAndRetry();
		let sources = await this.readSources(ctx, places, trusted ?? false);
		const { config, host } = sources;
		let loadout: Loadout;
		try {
			loadout = this.resolve(sources, { ...config.defaults, ...this.carriedInto(config), ...change?.(config) });
		} catch (error) {
			throw withTrustHint(config, error);
		}
		if (trusted === undefined && mayAsk && loadout.withheld.length > 0) return askAndRetry();
		await this.features.load(this, ctx, loadout.features);

		const downloads = mayDownload(this.args);
		const missing = remotePlugins(sources.catalog, loadout.plugins).filter(
			({ remote }) => downloads && !isCached(remote),
		);
		if (missing.length > 0) {
			const failures = await fetchMissing(ctx, missing);
			sources = { ...sources, catalog: openCatalog(config) };
			loadout = this.resolve(sources, loadout.choice);
			loadout.diagnostics.unshift(...failures);
		}
		if (downloads) await this.packages.install(loadout.packages, ctx.cwd, ctx);
		// Only a command can reload, which is the cleaner way for a package to come.
		if (restored && !runsOnlyPoCommand(this.args)) await this.packages.load(loadout.packages, ctx.cwd, ctx);

		const { choice, selection } = loadout;
		this.chosen = { ...choice, domains: { ...choice.domains, value: selection.domains } };
		this.sources = sources;
		this.error = undefined;
		if (!this.servers.canApply(loadout.servers, host.servers.items)) this.wantsMcpHost = true;
		this.install(ctx, loadout, restored);
	}

	/** Whether the repository has something to give and the user has yet to be asked. */
	async awaitsTrust(ctx: ExtensionContext): Promise<boolean> {
		const config = this.sources?.config;
		if (!config || config.trusted || (!config.places.local && this.loadout.withheld.length === 0)) return false;
		return (await this.trust.decision(ctx, config.places).catch(() => false)) === undefined;
	}

	/** The files as they are now, for a picker or a listing. */
	async currentSources(ctx: ExtensionContext): Promise<Sources> {
		const places = findPlaces(ctx.cwd);
		return this.readSources(ctx, places, (await this.trust.decision(ctx, places)) ?? false);
	}

	/** Keeps `lastGood` in force because `error` stands in the way of what was chosen, unless it needs lost trust. */
	async fallBack(ctx: ExtensionContext, error: unknown, lastGood = emptyLoadout()): Promise<void> {
		this.error = error;
		// If only a name was wrong, completion can still offer the right ones.
		this.sources = await this.currentSources(ctx).catch(() => undefined);
		const trusted = await this.trust.decision(ctx, findPlaces(ctx.cwd)).catch(() => lastGood.trusted);
		let fallback = lastGood.trusted && !trusted ? emptyLoadout() : lastGood;
		if (fallback.hooks.length === 0) {
			// A core group may be a guard, which a slip in another file must not lift.
			const groups = await loadHookGroups(findPlaces(ctx.cwd), trusted ?? false).catch(() => new Map());
			fallback = {
				...fallback,
				hooks: selectHookRows({ hookGroups: new Map([...groups].filter(([, { core }]) => core)) }, []),
			};
		}
		await this.features.load(this, ctx, fallback.features);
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

	/** The loadout, brought up to date with the skills that other extensions and minor modes have brought since. */
	refreshed(): Loadout {
		if (!this.sources || this.error) return this.loadout;
		const { host } = this.sources;
		const skills = readPiSkills(this.pi, host.skills);
		const minorModes = this.minorModes.on();
		if (skills !== host.skills || !isDeepStrictEqual(minorModes, host.minorModes)) {
			this.sources = { ...this.sources, host: { ...host, skills, minorModes } };
			this.loadout = this.resolve(this.sources, this.loadout.choice);
		}
		return this.loadout;
	}

	/** Stores the selection on the branch, unless it is there already or is only a fallback. */
	record(ctx: ExtensionContext): void {
		const { selection } = this.loadout;
		// Looking through the branch at each prompt would cost more the longer the session is.
		if (this.error || this.recorded === selection) return;
		if (!isDeepStrictEqual(selectionEntry.latest(ctx), selection)) selectionEntry.append(this.pi, selection);
		this.recorded = selection;
	}

	/** Whether the session stays open after a run, so that background work can wake it. */
	idles(ctx: ExtensionContext): boolean {
		return ctx.hasUI && !this.child;
	}

	hasFeature(name: string): boolean {
		return this.loadout.features.some((feature) => feature.name === name);
	}

	featureConfig(name: string): Record<string, unknown> {
		return this.loadout.features.find((feature) => feature.name === name)?.config ?? {};
	}

	/** A change of trust brings other defaults, which then replace the old ones. What the user chose stays. */
	private carriedInto(next: Config): Partial<Choice> {
		const old = this.sources?.config;
		if (!old || old.trusted === next.trusted) return this.chosen;
		const defaults = Object.values(old.defaults).map(({ source }) => source);
		return Object.fromEntries(Object.entries(this.chosen).filter(([, { source }]) => !defaults.includes(source)));
	}

	private resolve(sources: Sources, choice: Choice): Loadout {
		const loadout = resolveLoadout(sources, choice);
		return this.child ? forChild(loadout, this.child) : loadout;
	}

	private async readSources(ctx: ExtensionContext, places: Places, trusted: boolean): Promise<Sources> {
		if (this.child) return { ...this.child.sources, host: readHost(this, ctx) };
		const config = await loadConfig(places, trusted);
		return { config, catalog: openCatalog(config), host: readHost(this, ctx) };
	}

	private install(ctx: ExtensionContext, loadout: Loadout, restored: boolean): void {
		this.loadout = loadout;
		this.recorded = undefined;
		this.packages.apply(loadout.packages);
		this.problems = runsOnlyPoCommand(this.args) ? [] : this.packages.problems(loadout.packages);
		this.tools.apply(
			ctx.cwd,
			[...this.features.offers(loadout.features), ...environmentOffers(this, ctx.cwd), ...minorModeOffers(this)],
			this.problems,
		);
		// The session of a `po` command only starts children, and has no use for servers.
		this.servers.apply(launcherCall(this.args) ? [] : loadout.servers, restored && hasMessages(ctx), this.problems);
		if (this.tools.needsSearch) this.servers.offerSearch();
		if (restored) attempt(this.problems, "minor modes", () => this.minorModes.restore(ctx));
		this.events.emit("loadout", ctx);
	}
}
