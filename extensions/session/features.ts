import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { FeatureUse } from "../selection/features.ts";
import type { Session } from "./session.ts";

export interface Feature {
	/** The tools that the feature declares while on. Explain charges their tokens to it. */
	tools?: readonly string[];
	/** Called when the mode names the feature, and again whenever the loadout changes. Must not throw. */
	enable(ctx: ExtensionContext, config: FeatureUse["config"]): void;
	disable(ctx: ExtensionContext): void;
}

/** A feature's module is imported only when a mode first names it. */
export type FeatureModules = Record<string, () => Promise<{ default: (session: Session) => Feature }>>;

export class Features {
	readonly available: string[];
	private readonly modules: FeatureModules;
	private readonly loaded = new Map<string, Feature>();
	private enabled: string[] = [];

	constructor(modules: FeatureModules) {
		this.modules = modules;
		this.available = Object.keys(modules);
	}

	/** The part of a switch that can fail. It changes nothing that the user or the model sees. */
	async load(session: Session, uses: FeatureUse[]): Promise<void> {
		for (const { name } of uses) {
			const module = this.loaded.has(name) ? undefined : await this.modules[name]?.();
			if (module) this.loaded.set(name, module.default(session));
		}
	}

	apply(ctx: ExtensionContext, uses: FeatureUse[]): void {
		const names = uses.map(({ name }) => name);
		for (const name of this.enabled) if (!names.includes(name)) this.loaded.get(name)?.disable(ctx);
		this.enabled = names;
		for (const { name, config } of uses) this.loaded.get(name)?.enable(ctx, config);
	}

	toolsOf(name: string): readonly string[] {
		return this.loaded.get(name)?.tools ?? [];
	}
}
