import type { ExtensionAPI, ExtensionContext, ExtensionFactory } from "@earendil-works/pi-coding-agent";
import { type Diagnostic, errorMessage, withoutCredentials } from "../../config/diagnostic.ts";
import type { PackageUse } from "../../config/modes.ts";
import { lastReply } from "../messages.ts";
import { withProgress } from "../output.ts";
import { Guest } from "./guest.ts";
import { type Resources, StoredPackage } from "./store.ts";

/** Pi's loader, which gives a module TypeScript and Pi's own packages. */
export type Importer = (path: string) => Promise<{ default?: unknown }>;

/** The third-party packages of one runtime. None can be unloaded, so losing one takes a reload. */
export class Packages {
	private readonly pi: ExtensionAPI;
	private readonly importer: Importer;
	private readonly isModelNamed: boolean;
	private readonly guests = new Map<string, Guest>();
	private readonly installErrors = new Map<string, string>();

	constructor(pi: ExtensionAPI, importer: Importer, isModelNamed: boolean) {
		this.isModelNamed = isModelNamed;
		this.pi = pi;
		this.importer = importer;
		const all = (kind: keyof Resources): string[] =>
			[...this.guests.values()].flatMap(({ resources }) => resources?.[kind] ?? []);
		pi.on("resources_discover", () =>
			this.guests.size > 0
				? { skillPaths: all("skills"), promptPaths: all("prompts"), themePaths: all("themes") }
				: undefined,
		);
	}

	/** Installs the required ones that are missing. Each is tried once in a runtime. */
	async install(uses: PackageUse[], cwd: string, ctx?: ExtensionContext): Promise<void> {
		for (const { name, optional } of uses) {
			if (optional || this.guests.has(name) || this.installErrors.has(name)) continue;
			const stored = new StoredPackage(name, cwd);
			if (stored.isLocal || (await stored.resources())) continue;
			await withProgress(ctx, `Installing ${name}`, () => stored.install()).catch((error) =>
				this.installErrors.set(name, errorMessage(error)),
			);
		}
	}

	/** Runs the installed ones that have not run. With `ctx`, the session has started already. */
	async load(uses: PackageUse[], cwd: string, ctx?: ExtensionContext): Promise<void> {
		for (const { name } of uses) {
			const resources = this.guests.has(name) ? undefined : await new StoredPackage(name, cwd).resources();
			if (!resources) continue;
			const guest = new Guest(this.pi, (tool) => this.ownerOf(tool) ?? this.outsiderWith(tool));
			guest.resources = resources;
			this.guests.set(name, guest);
			try {
				for (const path of resources.extensions) await guest.run(await this.factoryAt(path), ctx !== undefined);
				if (ctx) await this.startLate(guest, ctx);
			} catch (error) {
				guest.problems.push(`It failed to load: ${errorMessage(error).split("\n", 1)[0]}`);
			}
		}
	}

	/** Brings the loaded packages as far into line with `uses` as can be done without a reload. */
	apply(uses: PackageUse[]): void {
		for (const guest of this.guests.values()) guest.admit();
		for (const name of this.surplus(uses)) this.guests.get(name)?.restoreTools();
	}

	/** Whether a new runtime would have other packages than this one. */
	async needReload(uses: PackageUse[], cwd: string): Promise<boolean> {
		const absent = uses.filter(({ name }) => !this.guests.has(name));
		const found = await Promise.all(absent.map(({ name }) => new StoredPackage(name, cwd).resources()));
		return found.some(Boolean) || this.surplus(uses).length > 0;
	}

	isLoaded(name: string): boolean {
		return this.guests.has(name);
	}

	ownerOf(tool: string): string | undefined {
		return this.guests.entries().find(([, { tools }]) => tools.has(tool))?.[0];
	}

	problems(uses: PackageUse[]): Diagnostic[] {
		const wanted = uses.flatMap(({ name, source, optional }) => {
			const absence =
				this.installErrors.get(name) ??
				(name.includes(":") ? "It is not installed. /po sync does that." : "It is missing.");
			const problems = this.guests.get(name)?.problems ?? (optional ? [] : [absence]);
			return problems.map((problem) => ({ source, message: withoutCredentials(`Package ${name}: ${problem}`) }));
		});
		const message = "This package is not in the mode, and stays loaded until /reload.";
		return [...wanted, ...this.surplus(uses).map((name) => ({ source: withoutCredentials(name), message }))];
	}

	private surplus(uses: PackageUse[]): string[] {
		return [...this.guests.keys()].filter((loaded) => !uses.some(({ name }) => name === loaded));
	}

	private outsiderWith(tool: string): string | undefined {
		const source = this.pi.getAllTools().find(({ name }) => name === tool)?.sourceInfo;
		return source?.source === "builtin" ? undefined : source?.path;
	}

	private async factoryAt(path: string): Promise<ExtensionFactory> {
		const factory = (await this.importer(path)).default;
		if (typeof factory !== "function") throw new Error(`${path} has no function as its default export.`);
		return factory as ExtensionFactory;
	}

	/** Pi has chosen a model already. If it wanted one of this package's, it has silently taken another. */
	private async startLate(guest: Guest, ctx: ExtensionContext): Promise<void> {
		guest.admit();
		await guest.start(ctx);
		const { defaultProvider = "", defaultModel = "" } = this.pi.getSettings();
		const { provider, model: id } = lastReply(ctx) ?? { provider: defaultProvider, model: defaultModel };
		const model = guest.providers.has(provider) && !this.isModelNamed && ctx.modelRegistry.find(provider, id);
		if (model) await this.pi.setModel(model);
	}
}
