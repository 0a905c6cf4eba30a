import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Guide, MinorMode } from "../api.ts";
import { unknownName } from "../config/names.ts";
import { sectionText } from "../selection/prompt.ts";
import { EntryKind } from "./entries.ts";
import { hasMessages } from "./messages.ts";
import type { Session } from "./session.ts";
import type { AnyTool } from "./tools.ts";

export const minorModesEntry = new EntryKind<{ on: string[] }>("po-minor-modes", 1);

export type Switcher = "user" | "model";

/** What Po's own minor modes can do beyond the API's. */
export interface OwnMinorMode extends MinorMode {
	/** It can come on only in a major mode with the feature of its name. Once on, it outlasts that mode. */
	isFeature?: boolean;
	isUsersAlone?: boolean;
	/** Registered when the mode first comes on, and active only while it is. */
	definitions?: AnyTool[];
	/** Runs before a switch, and refuses it by throwing. */
	prepare?(on: boolean, ctx: ExtensionContext, by: Switcher): Promise<void> | void;
}

/** Switches inside a major mode. They start off, stack, and follow the session's branch. */
export class MinorModes {
	/** Other extensions' guides, for the help mode. */
	readonly guides: Guide[] = [];
	private readonly session: Session;
	private readonly modes = new Map<string, OwnMinorMode>();
	private readonly registered = new Set<AnyTool>();
	private wanted: string[] = [];
	private isLive = false;

	constructor(session: Session) {
		this.session = session;
	}

	register(mode: OwnMinorMode): void {
		if (!/^[a-z][a-z\d-]*$/.test(mode.name))
			throw new Error(`A minor mode's name has a-z, 0-9 and -, unlike "${mode.name}".`);
		if (this.modes.has(mode.name)) throw new Error(`The minor mode "${mode.name}" is registered already.`);
		this.modes.set(mode.name, mode);
		if (this.isLive) this.applyTools();
	}

	/** Those that are on or could be. */
	all(): OwnMinorMode[] {
		return [...this.modes.values()].filter(
			({ name, isFeature }) => !isFeature || this.session.hasFeature(name) || this.isOn(name),
		);
	}

	names(): string[] {
		return [...this.modes.keys()];
	}

	on(): string[] {
		return this.wanted.filter((name) => this.modes.has(name));
	}

	isOn(name: string): boolean {
		return this.wanted.includes(name) || (this.session.child?.inherits(name) ?? false);
	}

	async switch(ctx: ExtensionContext, name: string, on: boolean, by: Switcher): Promise<void> {
		const modes = this.all().filter(({ isUsersAlone }) => by === "user" || !isUsersAlone);
		const mode = modes.find((candidate) => candidate.name === name);
		if (!mode && by === "user" && this.session.features.available.includes(name))
			throw new Error(`This mode lacks the feature "${name}".`);
		if (!mode)
			throw new Error(
				unknownName(
					"minor mode",
					name,
					modes.map((other) => other.name),
				),
			);
		if (this.isOn(name) === on) return;
		await mode.prepare?.(on, ctx, by);
		this.set(ctx, name, on);
	}

	/** For a mode's own code, which has done what `prepare` would. */
	set(ctx: ExtensionContext, name: string, on: boolean): void {
		if (this.isOn(name) === on) return;
		this.wanted = [...this.wanted.filter((other) => other !== name), ...(on ? [name] : [])];
		minorModesEntry.append(this.session.pi, { on: this.wanted });
		this.applyTools();
		this.session.events.emit("loadout", ctx);
	}

	restore(ctx: ExtensionContext): void {
		this.wanted = this.session.child?.minorModes ?? minorModesEntry.latest(ctx)?.on ?? [];
		this.isLive = true;
		this.applyTools();
	}

	/** What to add to the news of a switch. */
	cacheNote(ctx: ExtensionContext, name: string): string {
		const { tools = [], definitions = [] } = this.modes.get(name) ?? {};
		return tools.length + definitions.length > 0 && hasMessages(ctx)
			? " The tools change, which may cost a cache miss."
			: "";
	}

	promptOf(name: string): string {
		const { prompt } = this.modes.get(name) ?? {};
		return sectionText(`${name}-mode`, typeof prompt === "function" ? prompt() : prompt);
	}

	/** The system prompt sections of the modes that are on. */
	sections(): Record<string, string> {
		return Object.fromEntries(this.on().map((name) => [`${name}-mode`, this.promptOf(name)]));
	}

	/** The tools of their own that the modes that are on have. */
	definitions(): AnyTool[] {
		return [...this.modes.values()].flatMap(({ name, definitions = [] }) => (this.isOn(name) ? definitions : []));
	}

	private applyTools(): void {
		const { pi } = this.session;
		const live = [...this.modes.values()].filter(({ name }) => this.isOn(name));
		for (const tool of this.definitions()) {
			if (!this.registered.has(tool)) pi.registerTool(tool);
			this.registered.add(tool);
		}
		const toolsOf = ({ tools = [], definitions = [] }: OwnMinorMode): string[] => [
			...tools,
			...definitions.filter((tool) => this.registered.has(tool)).map(({ name }) => name),
		];
		const all = [...this.modes.values()].flatMap(toolsOf);
		if (all.length === 0) return;
		pi.setActiveTools([
			...new Set([...pi.getActiveTools().filter((name) => !all.includes(name)), ...live.flatMap(toolsOf)]),
		]);
	}
}
