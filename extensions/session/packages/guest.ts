import type {
	ExtensionAPI,
	ExtensionContext,
	ExtensionFactory,
	SessionStartEvent,
} from "@earendil-works/pi-coding-agent";
import type { Resources } from "./store.ts";

type Starter = (event: SessionStartEvent, ctx: ExtensionContext) => unknown;

/**
 * A third-party package that runs under Po's name. Two extensions with one tool would stop Pi, and which tools exist
 * is known only once the session starts, so its tools and commands wait for `admit`.
 */
export class Guest {
	readonly tools = new Set<string>();
	readonly providers = new Set<string>();
	readonly problems: string[] = [];
	resources: Resources | undefined;
	private readonly pi: ExtensionAPI;
	private readonly ownerOf: (tool: string) => string | undefined;
	private readonly commands = new Set<string>();
	/** Whether each tool that the package has switched was active before. */
	private readonly switched = new Map<string, boolean>();
	private readonly starters: Starter[] = [];
	private waiting: (() => void)[] | undefined = [];

	constructor(pi: ExtensionAPI, ownerOf: (tool: string) => string | undefined) {
		this.pi = pi;
		this.ownerOf = ownerOf;
	}

	/** A factory that throws leaves no tool, command or handler. `isLate` says that `session_start` has passed. */
	async run(factory: ExtensionFactory, isLate: boolean): Promise<void> {
		const { pi } = this;
		const subscriptions: (() => void)[] = [];
		const on = (event: "session_start", handler: Starter): (() => void) => {
			if (isLate && event === "session_start") this.starters.push(handler);
			const unsubscribe = pi.on(event, handler as never);
			subscriptions.push(unsubscribe);
			return unsubscribe;
		};
		const registerProvider = (provider: string | { id: string }, config: never): void => {
			this.providers.add(typeof provider === "string" ? provider : provider.id);
			pi.registerProvider(provider as string, config);
		};
		const before = this.waiting?.length;
		try {
			await factory({
				...pi,
				on: on as ExtensionAPI["on"],
				setActiveTools: (names) => {
					const active = pi.getActiveTools();
					for (const name of new Set(names).symmetricDifference(new Set(active))) {
						if (!this.switched.has(name)) this.switched.set(name, active.includes(name));
					}
					pi.setActiveTools(names);
				},
				registerProvider: registerProvider as ExtensionAPI["registerProvider"],
				registerTool: (tool) =>
					this.claim(
						this.tools,
						tool.name,
						`the tool ${tool.name}`,
						() => this.ownerOf(tool.name),
						() => pi.registerTool(tool),
					),
				registerCommand: (name, options) =>
					this.claim(
						this.commands,
						name,
						`/${name}`,
						() => this.commandOwner(name),
						() => pi.registerCommand(name, options),
					),
			});
		} catch (error) {
			for (const unsubscribe of subscriptions) unsubscribe();
			this.waiting?.splice(before ?? 0);
			throw error;
		}
	}

	admit(): void {
		const { waiting = [] } = this;
		this.waiting = undefined;
		for (const register of waiting) register();
	}

	/** Pi keeps the active tools over a reload, and nothing would be left to lift this package's restrictions. */
	restoreTools(): void {
		const names = new Set([...this.pi.getActiveTools(), ...this.switched.keys()]);
		if (this.switched.size > 0) this.pi.setActiveTools([...names].filter((name) => this.switched.get(name) ?? true));
		this.switched.clear();
	}

	/** Gives a late package the start that it missed. */
	async start(ctx: ExtensionContext): Promise<void> {
		for (const starter of this.starters.splice(0)) await starter({ type: "session_start", reason: "startup" }, ctx);
	}

	private claim(
		own: Set<string>,
		name: string,
		label: string,
		owner: () => string | undefined,
		register: () => void,
	): void {
		const tryNow = (): void => {
			const rival = own.has(name) ? undefined : owner();
			if (rival) {
				this.problems.push(
					`${rival} has ${label} too, and keeps it. Take one of the two out of modes.yaml, or out of Pi with pi config.`,
				);
				return;
			}
			own.add(name);
			register();
		};
		if (this.waiting) this.waiting.push(tryNow);
		else tryNow();
	}

	private commandOwner(name: string): string | undefined {
		return this.pi.getCommands().find((command) => command.source === "extension" && command.name === name)
			?.sourceInfo.path;
	}
}
