import { homedir } from "node:os";
import {
	type BashToolOptions,
	createBashToolDefinition,
	createLocalBashOperations,
} from "@earendil-works/pi-coding-agent";
import type { Session } from "./session.ts";

/** Pi's shell settings, and the profile's variables as they are when each command starts. */
export function shellOptions(session: Session): BashToolOptions {
	const { shellPath, shellCommandPrefix } = session.pi.getSettings();
	return {
		shellPath: shellPath?.replace(/^~(?=\/)/, homedir),
		commandPrefix: shellCommandPrefix,
		spawnHook: (spawn) => ({ ...spawn, env: { ...session.loadout.env, ...spawn.env } }),
	};
}

/** Carries the profile's variables to `bash` and to `!` commands, leaving `process.env` alone. */
export function carryEnvironment(session: Session): void {
	const { pi, builtinTools } = session;
	const hasVariables = (): boolean => Object.keys(session.loadout.env).length > 0;

	session.onChange((ctx) => {
		if (!hasVariables()) return;
		const rival = builtinTools.rival("bash");
		if (!rival) builtinTools.replace(createBashToolDefinition(ctx.cwd, shellOptions(session)));
		else session.problems.push({ source: rival, message: "It provides bash, so the profile's env does not apply." });
	});

	pi.on("user_bash", () => {
		if (!hasVariables() || builtinTools.rival("bash")) return undefined;
		const local = createLocalBashOperations(shellOptions(session));
		// Passing `env` would drop what Pi adds to the environment, so the shell sets the variables.
		const exports = Object.entries(session.loadout.env).map(([name, value]) => `export ${name}=${quote(value)}; `);
		return { operations: { exec: (command, ...rest) => local.exec(`${exports.join("")}${command}`, ...rest) } };
	});
}

export function quote(text: string): string {
	return `'${text.replaceAll("'", "'\\''")}'`;
}
