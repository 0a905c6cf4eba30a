import * as fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { names, twoDomains } from "../support/index.ts";

const STEPS = 1000;
const PROBE = `import { readdirSync } from "node:fs";
export default (pi) => {
	pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });
	pi.registerCommand("probe", { async handler(_, ctx) {
		for (let round = 0; round < 2; round++) await gc({ execution: "async" });
		const listeners = process.eventNames().reduce((count, name) => count + process.listenerCount(name), 0);
		ctx.ui.notify(JSON.stringify({ mib: process.memoryUsage().heapUsed / 2 ** 20, handles: readdirSync("/dev/fd").length + listeners }));
	} });
};`;

test(`through ${STEPS} random steps, each request and the servers are as explain says, and nothing piles up`, {
	timeout: 900_000,
}, async () => {
	const box = await twoDomains();
	box.settings({ compaction: { keepRecentTokens: 1 } });
	box.write({
		"~/.pi/agent/extensions/probe.js": PROBE,
		"~/.po/profiles.yaml": { profiles: { roots: ["p"] } },
		"~/.po/p/rhea/profile.md": "You are Rhea.",
	});
	const pi = box.rpc([], { env: { NODE_OPTIONS: "--expose-gc" } });
	const sessions = [];
	const leave = async () => sessions.push((await pi.send({ type: "get_state" })).sessionFile);
	const moves = {
		new: () => leave().then(() => pi.send({ type: "new_session" })),
		compact: () => pi.send({ type: "compact" }).catch((error) => expect(error.message).toMatch(/compact/i)),
		resume: (pick) =>
			leave().then(() =>
				pi.send({
					type: "switch_session",
					sessionPath: sessions.slice(-4).at(pick % Math.min(4, sessions.length)),
				}),
			),
		async fork(pick) {
			const { messages } = await pi.send({ type: "get_fork_messages" });
			await leave();
			await pi.send({ type: "fork", entryId: messages.at(pick % messages.length).entryId });
		},
	};
	const step = fc.oneof(
		{ weight: 2, arbitrary: fc.constantFrom("a", "b", "both", "default", "none").map((name) => `/domains ${name}`) },
		{ weight: 5, arbitrary: fc.constantFrom("/mode minimal", "/mode copilot", "/profile rhea", "/profile none") },
		{ weight: 10, arbitrary: fc.constantFrom("plan", "method", "author", "help").map((name) => `/po minor ${name}`) },
		{ weight: 3, arbitrary: fc.constantFrom("/again", ...Object.keys(moves), "compact") },
	);
	const probes = [];
	await pi.prompt("hi");
	for (const [index, [move, pick]] of (
		await fc.sample(fc.tuple(step, fc.nat(99)), { seed: 11, numRuns: STEPS, unbiased: true })
	).entries()) {
		await (moves[move]?.(pick) ?? pi.prompt(move));
		const explanation = JSON.parse(await pi.prompt("/po explain --json"));
		await pi.prompt("hi");
		const { system, body, skills, tools } = box.model.last;
		const at = `step ${index}: ${move}`;
		const isOn = (mode) => pi.status().split(" · ").includes(mode);
		expect(skills.toSorted(), at).toEqual(names(explanation.skills.filter(({ tokens }) => tokens > 0)));
		expect(
			[
				system.includes("You are Rhea."),
				tools.includes("write"),
				tools.includes("use_author_tools"),
				system.includes("<method-mode>"),
			],
			at,
		).toEqual([explanation.profile === "rhea", !isOn("plan"), isOn("author"), isOn("method")]);
		expect(explanation.tokens.total / countTokens(system + JSON.stringify(body.tools)), at).toBeCloseTo(1, 1);
		await expect.poll(box.running, { interval: 10, message: at }).toEqual(names(explanation.mcp).sort());
		box.model.requests.length = 0;
		pi.events.splice(
			0,
			Infinity,
			...pi
				.ui("setStatus")
				.filter(({ statusKey }) => statusKey === "po")
				.slice(-1),
		);
		if (index % 250 !== 249) continue;
		// What a session has said takes memory by right, so it is measured in a new one, with no server.
		await pi.prompt("/domains none");
		await moves.new();
		probes.push(JSON.parse(await pi.prompt("/probe")));
		await pi.prompt("hi");
	}
	expect(probes.at(-1).handles, JSON.stringify(probes)).toBeLessThanOrEqual(probes[0].handles + 2);
	expect(probes.at(-1).mib, JSON.stringify(probes)).toBeLessThan(probes[0].mib * 1.25);
});
