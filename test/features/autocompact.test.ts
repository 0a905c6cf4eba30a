import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { calls, sandbox } from "../support/index.ts";

/** Pi would compact at 40,000 tokens, and each step adds about 2,000. */
async function longSession(files = {}) {
	const box = await sandbox(files, { contextWindow: 56_384 });
	const pi = box.rpc();
	const { summaries } = box.model;
	let steps = 0;
	const step = () => pi.prompt(`step-${++steps}. ${"word ".repeat(1600)}`);
	const until = async (count) => {
		while (summaries.requests.length < count) await step().then(() => sleep(30));
	};
	return { box, pi, summaries, step, until, sent: () => JSON.stringify(box.model.last.body), steps: () => steps };
}

test("three passes build on each other, and the last applies at a turn's end with all later messages kept", async () => {
	const { pi, summaries, step, until, sent, steps } = await longSession();
	const late = Promise.withResolvers();
	summaries.script.push("Draft.", "Second.\nREADY: no", () => late.promise);
	await until(3);
	await step();
	expect(sent()).toContain("step-1.");
	expect(summaries.requests.map(({ user }) => /<previous-summary>\n(.*)\n</s.exec(user)?.[1])).toEqual([
		undefined,
		"Draft.",
		"Second.",
	]);
	late.resolve("Final.");
	await sleep(200);
	await step();
	await step();
	const everything = sent() + JSON.stringify(summaries.requests.map(({ user }) => user));
	for (let n = 1; n <= steps(); n++) expect(everything.split(`step-${n}.`)).toHaveLength(2);
	expect([sent().includes("Final."), sent().includes("step-1."), summaries.requests.length]).toEqual([true, false, 3]);
	expect(pi.events.filter(({ type }) => type === "compaction_start")).toEqual([]);
	const { entries } = await pi.send({ type: "get_entries" });
	expect(entries.filter(({ type, usage }) => type === "usage" && usage.input > 0)).toHaveLength(3);
});

test("a run that crosses the threshold finishes unprompted, with its goal and runs restated and hooks told", async () => {
	const hooks = {
		groups: { g: { hooks: [{ event: "SessionStart", pi: { matcher: "compact", command: "echo From a hook." } }] } },
	};
	const { box, pi, summaries, sent } = await longSession({ "~/.po/hooks.yaml": hooks });
	summaries.script.push("Draft.", "Good enough.\n**READY: yes**");
	const work = Array.from({ length: 16 }, (_, n) =>
		calls(["bash", { command: `sleep 0.05; yes filler-${n} | head -c 7500` }]),
	);
	box.model.script.push(
		calls(["bash", { command: "sleep 300", background: true }]),
		...work,
		calls(["goal_complete", { summary: "Done." }]),
	);
	const settled = pi.next(({ type }) => type === "agent_settled");
	await pi.prompt("/goal the big job");
	await settled;
	expect([box.model.last.result, summaries.requests.length, sent().includes("READY")]).toEqual([
		"The goal is complete.",
		2,
		false,
	]);
	expect(sent()).toMatch(/Good enough\..*Still running: run \w+: sleep 300.*Goal: the big job/);
	expect(sent()).toContain("From a hook.");
});

test.each([
	["empty", "READY: yes"],
	["cut off", { text: "Half\nREADY: yes", finish: "length" }],
	["failed", { status: 400 }],
])("a summary that is %s changes nothing", async (_case, reply) => {
	const { pi, summaries, step, until, sent } = await longSession();
	summaries.script.push("Draft.", reply);
	await until(2);
	await step();
	await step();
	expect([sent().includes("step-1."), pi.ui("notify").at(-1).message]).toEqual([
		true,
		expect.stringContaining("nothing has changed"),
	]);
});

test("a summary of another branch is discarded", async () => {
	const back = 'export default (pi) => pi.registerCommand("back", { handler: (id, ctx) => ctx.navigateTree(id) });';
	const { pi, summaries, step, until, sent } = await longSession({ "~/.pi/agent/extensions/back.js": back });
	summaries.script.push("Draft.", "Other branch.\nREADY: yes");
	await until(2);
	await pi.prompt(`/back ${(await pi.send({ type: "get_fork_messages" })).messages[2].entryId}`);
	await step();
	await step();
	expect([sent().includes("Other branch."), sent().includes("step-1.")]).toEqual([false, true]);
});

test("when the context leaps to Pi's limit, Pi takes the checkpoint that is under way", async () => {
	const { pi, summaries, step, until, sent } = await longSession();
	summaries.script.push("Draft.", () => sleep(500, "Just in time.\nREADY: yes"));
	await until(2);
	await pi.prompt("word ".repeat(10_000));
	await step();
	expect([sent().includes("Just in time."), summaries.requests.length]).toEqual([true, 2]);
});
