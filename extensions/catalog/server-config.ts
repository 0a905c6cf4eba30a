import { resolve } from "node:path";
import type { McpServerConfig } from "@earendil-works/pi-coding-agent";
import { attempt } from "../config/diagnostic.ts";
import { isRecord } from "../config/record.ts";
import { isInside, optionalText } from "./disk.ts";
import type { Server } from "./servers.ts";
import { expandVariables, pluginVariables, type Variables } from "./variables.ts";

export interface Translation {
	config: McpServerConfig;
	/** Variables that the definition uses and nothing sets. They stay as written. */
	unset: string[];
}

type Definition = Server["definition"];
type Expand = (text: string) => string;

const STRICT_KEYS = { stdio: ["type", "command", "args", "env", "cwd"], http: ["type", "url", "headers"] };
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/**
 * Turns a definition in any host's format into Pi's. Without `env`, only the plugin's own variables are expanded.
 * Errors name keys and never values, which may be secrets.
 */
export function translateServer(server: Server, repository: string, env: Variables | undefined): Translation {
	const { definition, plugin, strict } = server;
	const transport = transportOf(definition);
	if (server.origin === "pi") return { config: { ...definition, enabled: true } as McpServerConfig, unset: [] };
	if (strict) checkStrict(definition, transport);

	const unset = new Set<string>();
	const own = pluginVariables(plugin, repository);
	const known = strict ? { PLUGIN_ROOT: own.PLUGIN_ROOT, PLUGIN_DATA: own.PLUGIN_DATA } : { ...env, ...own };
	const expandOwn: Expand = (text) =>
		text.replace(/\$\{(?:env:)?([\w.]+)([^}]*)\}/g, (written, name: string, fallback: string) =>
			Object.hasOwn(known, name) || name === "workspaceFolder"
				? expandVariables(written, known, unset)
				: `\${${name}${fallback}}`,
		);
	const expand: Expand = (text) =>
		strict && transport === "http" ? text : env ? expandVariables(text, known, unset) : expandOwn(text);
	const connection =
		transport === "http" ? http(definition, expand, env !== undefined) : stdio(server, repository, own, expand);
	const description = optionalText(definition.description);
	const timeout = [definition.tool_timeout_sec, Number(definition.timeout) / 1000].map(Number).find((s) => s > 0);
	return {
		config: { ...connection, ...(description && { description }), ...(timeout && { timeout }) },
		unset: strict ? [] : [...unset],
	};
}

export function canStart({ definition }: Server): boolean {
	return attempt([], "", () => transportOf(definition)) !== undefined;
}

function transportOf({ type, url, command }: Definition): "stdio" | "http" {
	if (type === "sse" || type === "ws") {
		throw new Error(`Pi has no ${type} transport. Use the server's streamable HTTP URL, which often ends in /mcp.`);
	}
	if (typeof url === "string" && [undefined, "http", "streamable-http"].includes(type as string)) return "http";
	if (optionalText(command) && [undefined, "stdio"].includes(type as string)) return "stdio";
	throw new Error('It needs a command (type "stdio") or a url (type "http").');
}

function stdio(server: Server, repository: string, own: Variables, expand: Expand): McpServerConfig {
	const { definition, plugin, strict } = server;
	const base = plugin?.root ?? repository;
	const command = strict ? String(definition.command) : expand(String(definition.command));
	const args = definition.args ?? [];
	if (!Array.isArray(args) || args.some((arg) => typeof arg === "object")) throw new Error("args must be a list.");
	const folder = optionalText(definition.cwd) ?? (strict ? "." : undefined);
	const cwd = folder === undefined ? repository : resolve(base, expand(folder));
	const isRelative = /^\.\.?\//.test(command);
	if (strict && plugin) {
		if (!isInside(plugin.root, cwd) && !isInside(plugin.data, cwd)) throw new Error("cwd leaves the plugin.");
		if (isRelative && !isInside(base, resolve(base, command))) throw new Error("command leaves the plugin.");
	}
	return {
		command: isRelative ? resolve(strict || folder === undefined ? base : cwd, command) : command,
		args: args.map((arg) => expand(String(arg))),
		cwd,
		env: literals({ ...textMap(definition, "env", expand), ...(plugin && own) }),
	};
}

function http(definition: Definition, expand: Expand, isExpanded: boolean): McpServerConfig {
	const url = expand(String(definition.url));
	if (isExpanded && !/^https?:$/.test(URL.parse(url)?.protocol ?? ""))
		throw new Error("url must be an http or https URL.");
	// Codex names variables where Claude Code writes them out. A header whose variable is unset is left out.
	const variable = (name: string): string => expand(`\${${name}:-}`);
	const tokenVariable = optionalText(definition.bearer_token_env_var);
	const token = tokenVariable && variable(tokenVariable);
	const headers = Object.entries({
		...textMap(definition, "headers", expand),
		...textMap(definition, "http_headers", expand),
		...textMap(definition, "env_http_headers", variable),
		...(token && { Authorization: `Bearer ${token}` }),
	});
	const config = { url, headers: literals(Object.fromEntries(headers.filter(([, value]) => value))) };
	if (!isRecord(definition.oauth)) return config;
	const { clientId, clientSecret, callbackPort, authServerMetadataUrl, scope, scopes } = definition.oauth;
	const texts = { clientId, authServerMetadataUrl, scope: [scope ?? scopes].flat().join(" ") };
	const oauth = {
		...Object.fromEntries(Object.entries(texts).flatMap(([key, v]) => (v ? [[key, expand(String(v))]] : []))),
		...(typeof clientSecret === "string" && literals({ clientSecret: expand(clientSecret) })),
		...(typeof callbackPort === "number" && { callbackPort }),
	};
	return { ...config, oauth };
}

function checkStrict(definition: Definition, transport: "stdio" | "http"): void {
	const unknown = Object.keys(definition).find((key) => !STRICT_KEYS[transport].includes(key));
	if (unknown) throw new Error(`Agent Plugins allows no key "${unknown}".`);
	if (!definition.type) throw new Error("Agent Plugins requires a type.");
	if (isRecord(definition.env) && ("PLUGIN_ROOT" in definition.env || "PLUGIN_DATA" in definition.env)) {
		throw new Error("env may not set PLUGIN_ROOT or PLUGIN_DATA.");
	}
	const url = transport === "http" && URL.parse(String(definition.url));
	if (url && (url.username || url.password || url.hash)) throw new Error("url may hold no user or fragment.");
	if (url && url.protocol !== "https:" && !LOOPBACK.includes(url.hostname)) throw new Error("url must use HTTPS.");
}

function textMap(definition: Definition, key: string, expand: Expand): Record<string, string> {
	const map = definition[key] ?? {};
	if (!isRecord(map)) throw new Error(`${key} must be a mapping.`);
	return Object.fromEntries(Object.entries(map).map(([name, value]) => [name, expand(String(value))]));
}

/** Pi expands `$NAME` in these values and runs one that starts with `!`. */
function literals(values: Variables): Record<string, string> {
	return Object.fromEntries(Object.entries(values).map(([name, text = ""]) => [name, text.replace(/\$|^!/g, "$$$&")]));
}

/** Reads such a value as Pi does, unless it is a command. */
export function expandPiValue(text: string, valueOfVariable: (name: string) => string): string {
	return text.replace(
		/\$(?:([$!])|\{(\w+)\}|([A-Za-z_]\w*))/g,
		(_written, sign?: string, braced?: string, bare?: string) => sign ?? valueOfVariable(braced ?? bare ?? ""),
	);
}
