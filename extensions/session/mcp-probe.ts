import { getShellConfig, type McpServerConfig } from "@earendil-works/pi-coding-agent";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { capture } from "../../native/capture.ts";
import { expandPiValue } from "../catalog/server-config.ts";
import { errorMessage } from "../config/diagnostic.ts";
import { expandHome, resolvePath } from "../config/places.ts";
import { type SelectedServer, serverNamespace } from "../selection/servers.ts";
import { recordCost, type ServerCost } from "./mcp-costs.ts";
import { count, declarations } from "./meter.ts";
import { makeDataFolder } from "./servers.ts";

const TIMEOUT_SECONDS = 30;

/** Starts a server, lists its tools, stops it and records what they cost. */
export async function probeServer(use: SelectedServer, cwd: string): Promise<ServerCost> {
	makeDataFolder(use.server);
	const client = new Client({ name: "po-doctor", version: "1" });
	const transport = await transportTo(use.config, cwd);
	const options = { signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000) };
	let complaints = "";
	if (transport instanceof StdioClientTransport) {
		transport.stderr?.on("data", (chunk) => {
			complaints = `${complaints}${chunk}`.slice(-500);
		});
	}
	try {
		await client.connect(transport, options);
		const tools = [];
		for (
			let cursor: string | undefined, more = Boolean(client.getServerCapabilities()?.tools);
			more;
			more = Boolean(cursor)
		) {
			const page = await client.listTools({ cursor }, options);
			tools.push(...page.tools);
			cursor = page.nextCursor;
		}
		const declared = tools.map(({ name, description = "", inputSchema }) => ({
			name: `${serverNamespace(use.name)}__${name}`,
			description,
			parameters: inputSchema,
		}));
		const cost = { tools: tools.length, tokens: count(declarations(declared)) };
		recordCost(use, cwd, cost);
		return cost;
	} catch (error) {
		if ((error as { code?: unknown }).code === 401)
			throw new Error("It wants a login, which only Pi's client holds. Check it with /mcp in Pi.");
		const cause = options.signal.aborted ? `It did not answer in ${TIMEOUT_SECONDS} seconds.` : errorMessage(error);
		throw new Error(`${cause}\nCheck it in ${use.server.file}.\n${complaints}`);
	} finally {
		await client.close();
	}
}

async function transportTo(
	config: McpServerConfig,
	cwd: string,
): Promise<StdioClientTransport | StreamableHTTPClientTransport> {
	if ("url" in config)
		return new StreamableHTTPClientTransport(new URL(config.url), {
			requestInit: { headers: await resolved(config.headers, cwd) },
		});
	const [command = "", ...args] = [config.command, ...(config.args ?? [])].map(expandHome);
	const env = { ...(process.env as Record<string, string>), ...(await resolved(config.env, cwd)) };
	return new StdioClientTransport({ command, args, env, cwd: resolvePath(cwd, config.cwd ?? "."), stderr: "pipe" });
}

/** As Pi's client would have them: with variables expanded, and a `!command` replaced by its output. */
async function resolved(values: Record<string, string> | undefined, cwd: string): Promise<Record<string, string>> {
	const { shell, args } = getShellConfig();
	const entries = Object.entries(values ?? {}).map(async ([key, value]) => {
		if (!value.startsWith("!")) return [key, expandPiValue(value, (name) => process.env[name] ?? "")];
		const { stdout } = await capture({
			file: shell,
			args: [...args, value.slice(1)],
			cwd,
			env: process.env,
			timeoutSeconds: TIMEOUT_SECONDS,
		});
		return [key, stdout.trim()];
	});
	return Object.fromEntries(await Promise.all(entries));
}
