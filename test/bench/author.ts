import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { spawn } from "@lydell/node-pty";
import { PI, ROOT } from "../support/sandbox.ts";
import { interleaved, median, row, timed } from "./measure.ts";

const SOURCES = {
	md: "node_modules/@earendil-works/pi-coding-agent/docs/extensions.md",
	js: "node_modules/@earendil-works/pi-coding-agent/dist/core/agent-session.js",
};

export default async function* (sandbox) {
	const box = await sandbox();
	const pi = spawn(process.execPath, [PI], {
		cwd: box.repo,
		env: { ...box.env, TERM: "xterm-256color" },
		cols: 200,
		rows: 60,
	});
	const exited = new Promise((resolve) => pi.onExit(resolve));
	box.cleanups.push(() => pi.kill() ?? exited);
	const output = new EventTarget();
	let seen = "";
	pi.onData((data) => {
		seen += data;
		output.dispatchEvent(new Event("data"));
	});
	const until = async (text) => {
		while (!seen.includes(text)) await once(output, "data", { signal: AbortSignal.timeout(20_000) });
	};
	/** From a key to the frame that shows its result. */
	const press = async (key, text) => {
		await sleep(60);
		seen = "";
		return timed(() => pi.write(key) ?? until(text));
	};
	await until("po: copilot");
	for (const [kind, path] of Object.entries(SOURCES)) {
		const lines = readFileSync(join(ROOT, path), "utf8").split("\n").slice(0, 500);
		const measure = (copies) => async (round) => {
			const name = `${copies}-${round}.${kind}`;
			box.write({ [name]: Array(copies).fill(lines.join("\n")).join("\n") });
			pi.write(`\x1b[200~/author ${name}\x1b[201~`);
			const open = await press("\r", "line 1,");
			const scrolls = [];
			for (let page = 0; page < 5; page++) scrolls.push(await press(" ", "line "));
			await press("x", "\x1b");
			return { open, scroll: median(scrolls) };
		};
		const { short, long } = await interleaved(7, { short: measure(1), long: measure(100) });
		for (const action of ["open", "scroll"]) {
			const [small, large] = [short, long].map((samples) => median(samples.map((sample) => sample[action])));
			yield row(`Canvas: ${action} 500 lines of .${kind}`, "ms", { po: small });
			yield row(`Canvas: ${action} 50,000 lines of .${kind}`, "ms", { po: large, limit: small * 2 });
		}
	}
}
