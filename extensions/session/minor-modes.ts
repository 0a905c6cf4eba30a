import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { MinorMode } from "../api.ts";
import { unknownName } from "../config/names.ts";
import { sectionText } from "../selection/prompt.ts";
import { EntryKind } from "./entries.ts";

const minorModesEntry = new EntryKind<{ on: string[] }>("po-minor-modes", 1);

/** Switches inside a major mode. They start off, stack, and follow the session's branch. */
export class MinorModes {
	private readonly pi: ExtensionAPI;
	private readonly modes = new Map<string, MinorMode>();
	private wanted: string[] = [];
	private isLive = false;

	constructor(pi: ExtensionAPI) {
		this.pi = pi;
	}

	register(mode: MinorMode): void {
		if (!/^[a-z][a-z\d-]*$/.test(mode.name))
			throw new Error(`A minor mode's name has a-z, 0-9 and -, unlike "${mode.name}".`);
		if (this.modes.has(mode.name)) throw new Error(`The minor mode "${mode.name}" is registered already.`);
		this.modes.set(mode.name, mode);
		if (this.isLive) this.applyTools();
	}

	all(): MinorMode[] {
		return [...this.modes.values()];
	}

	on(): string[] {
		return this.wanted.filter((name) => this.modes.has(name));
	}

	set(name: string, on: boolean): void {
		if (!this.modes.has(name)) throw new Error(unknownName("minor mode", name, this.modes.keys()));
		this.wanted = [...this.wanted.filter((other) => other !== name), ...(on ? [name] : [])];
		minorModesEntry.append(this.pi, { on: this.wanted });
		this.applyTools();
	}

	restore(ctx: ExtensionContext): void {
		this.wanted = minorModesEntry.latest(ctx)?.on ?? [];
		this.isLive = true;
		this.applyTools();
	}

	/** The system prompt sections of the modes that are on. */
	sections(): Record<string, string> {
		const entries = this.on().map((name) => {
			const { prompt } = this.modes.get(name) ?? {};
			return [`${name}-mode`, sectionText(`${name}-mode`, typeof prompt === "function" ? prompt() : prompt)];
		});
		return Object.fromEntries(entries);
	}

	private applyTools(): void {
		const toolsOf = (modes: MinorMode[]): string[] => modes.flatMap(({ tools = [] }) => tools);
		const all = toolsOf(this.all());
		if (all.length === 0) return;
		const on = toolsOf(this.all().filter(({ name }) => this.wanted.includes(name)));
		this.pi.setActiveTools([...new Set([...this.pi.getActiveTools().filter((name) => !all.includes(name)), ...on])]);
	}
}
