import { join } from "node:path";
import { CONFIG_DIR_NAME, getAgentDir } from "@earendil-works/pi-coding-agent";
import { attempt, type Diagnostic } from "../config/diagnostic.ts";
import { type Found, isPresent, readJson } from "./disk.ts";
import { type Server, serversOf } from "./servers.ts";

export interface PiServers extends Found<Server> {
	autoEnableCodemode: boolean;
}

const OVERRIDE_KEYS = ["enabled", "exposure", "toolExposure"];

/** Reads Pi's `mcp.json` files by the rules in Pi's `docs/mcp.md`. Pi does not export its own reader. */
export function readPiServers(cwd: string, projectTrusted: boolean): PiServers {
	const personal = join(getAgentDir(), "mcp.json");
	const files = projectTrusted ? [personal, join(cwd, CONFIG_DIR_NAME, "mcp.json")] : [personal];
	const servers = new Map<string, Server>();
	const diagnostics: Diagnostic[] = [];
	let autoEnableCodemode = true;
	for (const file of files.filter((path) => isPresent(path))) {
		attempt(diagnostics, file, () => {
			const data = readJson(file);
			if (typeof data.autoEnableCodemode === "boolean") autoEnableCodemode = data.autoEnableCodemode;
			for (const server of serversOf({ mcpServers: data.mcpServers }, file, { origin: "pi" })) {
				attempt(diagnostics, file, () => {
					servers.set(server.name, file === personal ? server : projectServer(server, servers.get(server.name)));
				});
			}
		});
	}
	return { items: [...servers.values()], diagnostics, autoEnableCodemode };
}

function projectServer(server: Server, personal: Server | undefined): Server {
	const { name, definition } = server;
	if (definition.auth) throw new Error(`Server "${name}": auth is allowed only in the personal mcp.json.`);
	if (["command", "url", "type"].some((key) => key in definition)) return server;
	if (!personal || Object.keys(definition).some((key) => !OVERRIDE_KEYS.includes(key))) {
		throw new Error(`Server "${name}" needs a command or a url, or may only override ${OVERRIDE_KEYS.join(", ")}.`);
	}
	return { ...personal, definition: { ...personal.definition, ...definition } };
}
