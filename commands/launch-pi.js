import { spawnSync } from "node:child_process";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";

const PACK = fileURLToPath(new URL("..", import.meta.url));

/**
 * Runs the Pi that is installed beside the pack, in this process, or else the one on PATH.
 *
 * @param {string[]} piArgs
 * @param {{ pack?: boolean, stdin?: boolean }} options Whether Pi loads the pack, and whether it reads standard input.
 * @returns {Promise<void>}
 */
export async function launchPi(piArgs, { pack = true, stdin = true }) {
	const args = pack ? ["--extension", PACK, ...piArgs] : piArgs;
	const cli = neighbouringPi();
	if (!cli) {
		const { status, error } = spawnSync("pi", args, { stdio: [stdin ? "inherit" : "ignore", "inherit", "inherit"] });
		if (error) console.error("po: Pi is not on PATH. Install it: npm install -g @earendil-works/pi-coding-agent");
		process.exit(status ?? 1);
	}
	const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
	if (major < 22 || (major === 22 && minor < 19)) {
		console.error(`po: Pi needs Node 22.19 or later, and this is ${process.version}.`);
		process.exit(1);
	}
	if (!stdin) Object.defineProperty(process, "stdin", { value: Readable.from([]) });
	process.argv.splice(1, Infinity, fileURLToPath(cli), ...args);
	await import(cli.href);
}

/** @returns {URL | undefined} */
function neighbouringPi() {
	try {
		return new URL("bundle/cli.js", import.meta.resolve("@earendil-works/pi-coding-agent"));
	} catch {
		return undefined;
	}
}
