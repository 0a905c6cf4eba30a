import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { ROOT } from "../support/sandbox.ts";

export const tokens = (text) => countTokens(text, { disallowedSpecial: new Set() });
export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function timed(action) {
	const start = performance.now();
	await action();
	return performance.now() - start;
}

/** Runs the contenders in turn, round after round, so that a slow spell hits them all. The first round warms up. */
export async function interleaved(rounds, contenders) {
	const samples = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
	for (let round = 0; round <= rounds; round++) {
		for (const [name, measure] of Object.entries(contenders)) {
			const sample = await measure(round);
			if (round > 0) samples[name].push(sample);
		}
	}
	return samples;
}

/** A row of the table. `limit` is the most that `po` may be. */
export const row = (name, unit, figures) => ({ name, unit, ...figures });

const PEER_STACK = {
	"@aliou/pi-processes": "0.12.0",
	"pi-subagents": "0.88.1",
	"@juicesharp/rpiv-todo": "2.11.0",
	"@juicesharp/rpiv-ask-user-question": "2.11.0",
	"pi-mcp-adapter": "2.36.0",
};

/** The folders of the packages that a user would install for part of Po's job. */
export function peerStack() {
	const prefix = join(ROOT, ".cache/peers");
	const folders = Object.keys(PEER_STACK).map((name) => join(prefix, "node_modules", name));
	if (!folders.every(existsSync)) {
		mkdirSync(prefix, { recursive: true });
		const specs = Object.entries(PEER_STACK).map(([name, version]) => `${name}@${version}`);
		execFileSync("npm", ["install", "--prefix", prefix, "--legacy-peer-deps", "--ignore-scripts", ...specs]);
	}
	return folders;
}
