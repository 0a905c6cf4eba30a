import { spawnSync } from "node:child_process";

/** On a terminal Pi would open its TUI before Po can explain. With no standard input it runs in print mode. */
export function relaunchWithoutTerminal(): never {
	// Pi's compiled binary runs on Bun and takes no script.
	const args = [...process.execArgv, ...process.argv.slice(process.versions.bun ? 2 : 1)];
	process.exit(spawnSync(process.execPath, args, { stdio: ["ignore", "inherit", "inherit"] }).status ?? 1);
}
