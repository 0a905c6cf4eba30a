import { homedir } from "node:os";
import {
	type BashToolOptions,
	createBashToolDefinition,
	createLocalBashOperations,
	type ExtensionAPI,
} from "@earendil-works/pi-coding-agent";
import type { Session } from "./session.ts";
import type { ToolOffer } from "./tools.ts";

export function shellSettings(pi: ExtensionAPI): BashToolOptions {
	const { shellPath, shellCommandPrefix } = pi.getSettings();
	return { shellPath: shellPath?.replace(/^~(?=\/)/, homedir), commandPrefix: shellCommandPrefix };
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

export function quote(text: string): string {
	return `'${text.replaceAll("'", "'\\''")}'`;
}
