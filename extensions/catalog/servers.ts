import { join, resolve } from "node:path";
import { attempt, type Diagnostic } from "../config/diagnostic.ts";
import { isRecord } from "../config/record.ts";
import { readYaml } from "../config/yaml-file.ts";
import { type Found, isPresent, readJson, strings } from "./disk.ts";
import { hasAgentPluginsSchema } from "./manifest.ts";
import type { PluginInfo } from "./plugin.ts";

/** An MCP server as its file defines it, with no variable expanded. */
export interface Server {
	name: string;
	file: string;
	/** `repository` is `.mcp.json`, `proxy` is `mcp-config.yaml`, and `pi` is one of Pi's `mcp.json` files. */
	origin: "plugin" | "repository" | "proxy" | "pi";
	plugin?: PluginInfo;
	/** Written to the Agent Plugins specification, whose rules are stricter. */
	strict?: boolean;
	definition: Record<string, unknown>;
}

type Owner = Pick<Server, "origin" | "plugin">;

const GATEWAYS = ["mcp-proxy", "agiflow-proxy"];

export function isDisabled({ definition, origin }: Server): boolean {
	return definition.enabled === false || (definition.disabled === true && origin !== "pi");
}

export function readServerFile(file: string, owner: Owner): Server[] {
	return serversOf(readJson(file), file, owner);
}

/** The servers of a map, which may be wrapped in `mcpServers` or bare. */
export function serversOf(data: Record<string, unknown>, file: string, owner: Owner): Server[] {
	const strict = hasAgentPluginsSchema(data);
	const map = "mcpServers" in data ? (data.mcpServers ?? {}) : data;
	if (!isRecord(map)) throw new Error("mcpServers must be a mapping of names to servers.");
	return Object.entries(map)
		.filter(([name]) => name !== "$schema")
		.map(([name, value]) => ({ ...owner, name, file, strict, definition: isRecord(value) ? value : {} }))
		.filter(({ definition }) => definition.url !== ""); // An empty URL is a placeholder for the user to fill.
}

export function repositoryServers(repository: string): Found<Server> {
	return fromFile(join(repository, ".mcp.json"), (file) => readServerFile(file, { origin: "repository" }));
}

/** The upstreams of a gateway in `.mcp.json`. Po connects them directly, so the gateway never starts. */
export function proxyServers(repository: string, repositoryEntries: Server[]): Found<Server> {
	const args = strings(repositoryEntries.find(({ name }) => GATEWAYS.includes(name))?.definition.args);
	const moved = args.flatMap((arg) => arg.split(/(?<=^--config)=/)).find((_, i, all) => all[i - 1] === "--config");
	return fromFile(resolve(repository, moved ?? "mcp-config.yaml"), (file) => {
		const { data } = readYaml(file, "line");
		return serversOf({ mcpServers: isRecord(data) ? data.mcpServers : data }, file, { origin: "proxy" });
	});
}

function fromFile(file: string, read: (file: string) => Server[]): Found<Server> {
	const diagnostics: Diagnostic[] = [];
	return { items: (isPresent(file) && attempt(diagnostics, file, () => read(file))) || [], diagnostics };
}
