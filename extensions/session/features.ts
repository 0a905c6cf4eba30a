import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { TSchema } from "typebox";
import { Check } from "typebox/value";
import type { Capture } from "../../native/capture.ts";
import type { EventFields } from "../api.ts";
import { attempt } from "../config/diagnostic.ts";
import { unknownName } from "../config/names.ts";
import type { FeatureUse } from "../selection/features.ts";
import { sectionText } from "../selection/prompt.ts";
import type { Reasoned } from "../selection/selection.ts";
import { backgroundWork } from "./background.ts";
import type { Outcome } from "./children/child.ts";
import type { Stage } from "./children/stage.ts";
import { launcherCall } from "./launch.ts";
import { minorModesEntry } from "./minor-modes.ts";
import type { Session } from "./session.ts";
import type { AnyTool, ToolOffer } from "./tools.ts";

export interface Delegation {
	task: string;
	agent?: string;
	systemPrompt?: string;
	domains?: string[];
	profile?: string;
	model?: string;
	thinking?: string;
	tools?: string[];
	fork?: boolean;
	worktree?: boolean;
}

export interface Delegated {
	id: string;
	status: "queued" | "running" | "completed" | "failed" | "stopped" | "interrupted";
	output?: string;
	error?: string;
}

/** A command on the runner. */
export interface Supervised {
	/** Resolves to the exit code. An abort stops the command first. */
	exit(signal: AbortSignal): Promise<number>;
	isAlive(): boolean;
	output(): Buffer;
	/** The end of the output, as plain text. */
	recent(): string;
	stop(): Promise<void>;
}

export interface Listener {
	/** Says a question, and resolves to what the user says next. */
	ask(question: string, signal: AbortSignal): Promise<string | undefined>;
}

export interface Feature {
	/** Declared while the feature is on. One that bears the name of a tool of Pi's replaces it. */
	tools?: AnyTool[];
	/** Pi's own tools with a hook for this feature. They give way to any other feature's `tools`. */
	wrappers?: AnyTool[];
	/** The keys of the package's `config`. Each schema's description says what it expects. */
	options?: Record<string, TSchema & { description?: string }>;
	/** Its part of the system prompt. */
	section?(): string;
	/** Its tools that keep to plan mode by themselves. */
	mayPlan?: AnyTool[];
	/** For the task graph. `start` starts all or none, and its results follow the runs. */
	subagents?: {
		start(ctx: ExtensionContext, requests: Delegation[]): Promise<Delegated[]>;
		stop(id: string): Promise<void>;
	};
	/** For workflows' shell steps. */
	supervise?(launch: Omit<Capture, "timeoutSeconds"> & { command: string }): Promise<Supervised>;
	/** For the calendar. `check` resolves to the workflow's file. */
	workflows?: {
		check(ctx: ExtensionContext, stage: Stage, name: string, prompt: string): Promise<string>;
		run(ctx: ExtensionContext, stage: Stage, file: string, prompt: string, signal: AbortSignal): Promise<Outcome>;
	};
	/** For the API. With no fields, it removes the event. */
	manageEvent?(ctx: ExtensionContext, key: string, fields?: EventFields): Promise<void>;
	/** For `ask_user`, while the user is talking. */
	listener?(): Listener | undefined;
	/** For `po doctor`. Throws with what is missing and what to do. */
	check?(): Promise<void>;
	/** For `/po usage`. */
	showUsage?(ctx: ExtensionContext): Promise<void>;
	/** For hooks, which know an edit only as old and new text. */
	editsAsText?(ctx: ExtensionContext, file: string, input: unknown): Promise<{ oldText: string; newText: string }[]>;
}

/** A feature's module is imported, and its factory run, only when a mode first names it. */
export type FeatureModules = Record<
	string,
	() => Promise<{ default: (session: Session, ctx: ExtensionContext) => Feature }>
>;

export class Features {
	readonly available: string[];
	private readonly modules: FeatureModules;
	private readonly loaded = new Map<string, Feature>();

	constructor(modules: FeatureModules) {
		this.modules = modules;
		this.available = Object.keys(modules);
	}

	/** The part of a switch that can fail. It changes nothing that the user or the model sees. */
	async load(session: Session, ctx: ExtensionContext, uses: Reasoned<FeatureUse>[]): Promise<void> {
		// A feature that is off still looks after its background work and its minor mode.
		const minorModes = attempt([], "", () => minorModesEntry.latest(ctx)?.on) ?? [];
		for (const name of [
			...uses.map((use) => use.name),
			...backgroundWork(ctx).keys(),
			...[launcherCall(session.args)?.name ?? []].flat(),
			// The parent may start planning at any time.
			...(session.child ? ["plan"] : []),
			...minorModes.filter((mode) => this.available.includes(mode)),
		]) {
			await this.require(session, ctx, name);
		}
		for (const { name, config, reason } of uses) {
			const options = this.loaded.get(name)?.options ?? {};
			for (const [key, value] of Object.entries(config)) {
				const schema = Object.hasOwn(options, key) ? options[key] : undefined;
				if (!schema)
					throw new Error(`${name} in ${reason}: ${unknownName("config key", key, Object.keys(options))}`);
				if (Check(schema, value)) continue;
				throw new Error(
					`${name} in ${reason}: ${key} must be ${schema.description}, not ${JSON.stringify(value)}.`,
				);
			}
		}
	}

	/** Loads a feature for another's sake. That gives the model none of its tools. */
	async require(session: Session, ctx: ExtensionContext, name: string): Promise<Feature> {
		const module = this.loaded.has(name) ? undefined : await this.modules[name]?.();
		if (module && !this.loaded.has(name)) this.loaded.set(name, module.default(session, ctx));
		return this.loaded.get(name) ?? {};
	}

	offers(uses: FeatureUse[]): ToolOffer[] {
		return (["tools", "wrappers"] as const).flatMap((kind) =>
			uses.flatMap(({ name }) =>
				(this.loaded.get(name)?.[kind] ?? []).map((tool) => ({ tool, purpose: `the feature "${name}"` })),
			),
		);
	}

	/** By feature. A feature that is off, or whose tools are out of reach, has an empty one. */
	sections({ pi, tools }: Session): Record<string, string> {
		const isReachable = (tool: AnyTool): boolean =>
			tools.provides(tool) &&
			pi.getActiveTools().some((name) => name === tool.name || name === "tool_search") &&
			pi.getAllTools().some(({ name }) => name === tool.name);
		return Object.fromEntries(
			this.loaded
				.entries()
				.flatMap(([name, { section, tools: own = [] }]) =>
					section ? [[name, own.some(isReachable) ? sectionText(name, section()) : ""]] : [],
				),
		);
	}

	get(name: string): Feature | undefined {
		return this.loaded.get(name);
	}

	toolsThatMayPlan(): AnyTool[] {
		return [...this.loaded.values()].flatMap(({ mayPlan = [] }) => mayPlan);
	}

	toolsOf(name: string): AnyTool[] {
		return this.loaded.get(name)?.tools ?? [];
	}
}
