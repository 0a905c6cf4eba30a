import { mkdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { canStart } from "../catalog/server-config.ts";
import { isDisabled, type Server } from "../catalog/servers.ts";
import { attempt, type Diagnostic } from "../config/diagnostic.ts";
import { type SelectedServer, serverNamespace } from "../selection/servers.ts";
import type { Args } from "./launch.ts";
import { exposuresOf, GATEWAY_TOOLS, gatewaysFor, gatewaysKept } from "./mcp-tools.ts";

/** As long as Pi waits at start-up for a server whose tools are declared. */
const DIRECT_WAIT_MS = 10_000;

/** Keeps the running MCP servers equal to the selected ones. */
export class Servers {
	/** Whether Po runs the client. If not, Pi's built-in one has started Pi's own servers. */
	readonly hosted: boolean;
	private readonly pi: ExtensionAPI;
	private readonly args: Args;
	private registered = new Map<string, string>();
	private startedByPi: Server[] | undefined;
	private gateways: string[] | undefined;
	private awaited: { namespaces: string[]; deadline: number } | undefined;

	constructor(pi: ExtensionAPI, args: Args, hosted: boolean) {
		this.pi = pi;
		this.args = args;
		this.hosted = hosted;
	}

	/** Who connects servers in this session. Any extension with a `/mcp` command is an MCP client. */
	client(): "pi" | "other" | "none" {
		const commands = this.pi.getCommands().filter(({ source }) => source === "extension");
		const own = commands.find(({ name }) => name === "po")?.sourceInfo.path;
		const clients = commands.filter(({ name }) => /^mcp(:\d+)?$/.test(name)).map(({ sourceInfo }) => sourceInfo);
		if (clients.some(({ source, path }) => source !== "builtin" && path !== own)) return "other";
		return clients.length > 0 || this.hosted ? "pi" : "none";
	}

	/** Whether Pi's own servers run just as `selected` has them, or Po is in a position to make it so. */
	canApply(selected: SelectedServer[], piServers: Server[]): boolean {
		if (this.hosted || this.client() !== "pi") return true;
		// Pi's client read its files at the start, which is when this is first asked.
		this.startedByPi ??= piServers.filter((server) => !isDisabled(server) && canStart(server));
		const wanted = selected.filter(({ server }) => server.origin === "pi");
		const started = new Map(this.startedByPi.map(({ name, definition }) => [name, { ...definition, enabled: true }]));
		return isDeepStrictEqual(new Map(wanted.map(({ name, config }) => [name, config])), started);
	}

	/** `restored` says that Pi has just set the active tools from the transcript. */
	apply(selected: SelectedServer[], restored: boolean, diagnostics: Diagnostic[]): void {
		const next = new Map<string, string>();
		const added: SelectedServer[] = [];
		// Starting comes first: the client announces a new server only once the stopped ones have closed.
		for (const use of selected.filter(({ server }) => this.hosted || server.origin !== "pi")) {
			const { name, config, server } = use;
			// Plugins that share a server differ in these variables alone, which is no reason to restart it.
			const signature = JSON.stringify(config, (key, value) => (/PLUGIN_(ROOT|DATA)$/.test(key) ? "" : value));
			attempt(diagnostics, server.file, () => {
				if (this.registered.get(name) !== signature) {
					makeDataFolder(server);
					this.pi.registerMcpServer(name, config);
					added.push(use);
				}
				next.set(name, signature);
			});
		}
		for (const name of this.registered.keys()) if (!next.has(name)) this.pi.unregisterMcpServer(name);
		this.registered = next;

		// Pi waits for the servers that it starts with, but not for later ones.
		const direct = this.gateways ? added.filter(({ config }) => exposuresOf(config).includes("direct")) : [];
		const namespaces = [...(this.awaited?.namespaces ?? []), ...direct.map(({ name }) => serverNamespace(name))];
		const wanted = new Set(next.keys().map(serverNamespace));
		this.awaited = {
			namespaces: namespaces.filter((name) => wanted.has(name)),
			deadline: Date.now() + DIRECT_WAIT_MS,
		};
		this.dropGateways(restored ? Object.values(GATEWAY_TOOLS) : (this.gateways ?? []), selected);
	}

	/** Gives the model `tool_search` for Po's deferred tools, unless the user has said no. The next switch puts it away if it has no use. */
	offerSearch(): void {
		const { deferred: search } = GATEWAY_TOOLS;
		const active = this.pi.getActiveTools();
		const isRefused = [...(this.pi.getSettings().defaultTools ?? []), ...(this.args.tools ?? [])].includes(
			`-${search}`,
		);
		this.gateways?.push(search);
		if (!isRefused && !active.includes(search)) this.pi.setActiveTools([...active, search]);
	}

	/** Resolves once the servers of the last switch have declared their tools, or have had their time. */
	async declared(): Promise<void> {
		const { namespaces = [], deadline = 0 } = this.awaited ?? {};
		this.awaited = undefined;
		const isUp = (name: string): boolean =>
			this.pi.getAllTools().some((tool) => tool.namespace?.name === name && tool.exposure !== "hidden");
		while (!namespaces.every(isUp) && Date.now() < deadline) await sleep(20);
	}

	/** The client activates `codemode` and `tool_search` but never puts them away. */
	private dropGateways(candidates: string[], selected: SelectedServer[]): void {
		this.gateways = gatewaysFor([...selected, ...this.pi.getMcpServers()]);
		const needed = [...this.gateways, ...gatewaysKept(this.pi, this.args)];
		const active = this.pi.getActiveTools();
		const kept = active.filter((name) => !candidates.includes(name) || needed.includes(name));
		if (kept.length < active.length) this.pi.setActiveTools(kept);
	}
}

export function makeDataFolder({ plugin, strict, definition }: Server): void {
	if (plugin && (strict || JSON.stringify(definition).includes("PLUGIN_DATA")))
		mkdirSync(plugin.data, { recursive: true, mode: 0o700 });
}
