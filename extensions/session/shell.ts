import { mkdirSync } from "node:fs";
import {
	type BashToolOptions,
	createBashToolDefinition,
	createLocalBashOperations,
	type ExtensionAPI,
	type ExtensionContext,
	getShellConfig,
} from "@earendil-works/pi-coding-agent";
import type { Capture } from "../../native/capture.ts";
import type { PluginInfo } from "../catalog/plugin.ts";
import { pluginVariables } from "../catalog/variables.ts";
import { attempt } from "../config/diagnostic.ts";
import { expandHome, findPlaces } from "../config/places.ts";
import type { Session } from "./session.ts";
import type { ToolOffer } from "./tools.ts";

export function shellSettings(pi: ExtensionAPI): BashToolOptions {
	const { shellPath, shellCommandPrefix } = pi.getSettings();
	return { shellPath: shellPath && expandHome(shellPath), commandPrefix: shellCommandPrefix };
}

/** Pi's shell settings, and the profile's variables as they are when each command starts. */
export function shellOptions(session: Session): BashToolOptions {
	return {
		...shellSettings(session.pi),
		spawnHook: (spawn) => ({ ...spawn, env: { ...session.loadout.env, ...spawn.env } }),
	};
}

/** Pi's `bash` with the profile's variables, if it has any. `process.env` is shared, so they cannot go there. */
export function environmentOffers(session: Session, cwd: string): ToolOffer[] {
	if (Object.keys(session.loadout.env).length === 0) return [];
	return [{ tool: createBashToolDefinition(cwd, shellOptions(session)), purpose: "the profile's env" }];
}

/** Carries the profile's variables to the user's `!` commands. */
export function carryEnvironment(session: Session): void {
	session.pi.on("user_bash", () => {
		// Passing `env` would drop what Pi adds to the environment, so the shell sets the variables.
		const exports = Object.entries(session.loadout.env).map(([name, value]) => `export ${name}=${quote(value)}; `);
		if (exports.length === 0 || session.tools.rival("bash")) return undefined;
		const local = createLocalBashOperations(shellSettings(session.pi));
		return { operations: { exec: (command, ...rest) => local.exec(`${exports.join("")}${command}`, ...rest) } };
	});
}

/** How to run a hook, a command's inline shell or a goal's check: in Pi's shell, with the profile's and plugin's variables. */
export function shellCall(
	session: Session,
	{ cwd }: ExtensionContext,
	{ script, env }: { script: string; env?: Record<string, string> },
	plugin?: PluginInfo,
): Omit<Capture, "timeoutSeconds"> {
	if (plugin) attempt([], plugin.data, () => mkdirSync(plugin.data, { recursive: true, mode: 0o700 }));
	const { shell, args } = getShellConfig(shellSettings(session.pi).shellPath);
	const variables = pluginVariables(plugin, findPlaces(cwd).repository);
	return {
		file: shell,
		args: [...args, script],
		cwd,
		env: { ...session.loadout.env, ...process.env, ...variables, ...env },
	};
}

export function quote(text: string): string {
	return `'${text.replaceAll("'", "'\\''")}'`;
}
