import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { parseSpec } from "../../extensions/features/goal/goal.ts";
import { calls, sandbox, toolsOf } from "../support/index.ts";

const done = calls(["goal_complete", { summary: "Done." }]);
const busy = (count) => Array.from({ length: count }, (_, n) => calls(["bash", { command: `echo ${n}` }]));

async function goalBox(files) {
	const box = await sandbox(files);
	const pi = box.rpc();
	const run = async (command) => {
		const settled = pi.next(({ type }) => type === "agent_settled");
		await pi.prompt(command);
		await settled;
		return pi.ui("notify").at(-1)?.message;
	};
	return { box, pi, run, script: box.model.script, requests: box.model.requests };
}

test.each([
	[
		'--tokens 100k --check "npm test -- \\"a b\\"" fix it',
		{ tokenLimit: 100_000, check: 'npm test -- "a b"', text: "fix it" },
	],
	["fix it --check='make' --tokens=1,500", { tokenLimit: 1500, check: "make", text: "fix it" }],
	["add a --check flag to sync", { text: "add a --check flag to sync" }],
])("/goal %s", (argument, spec) => expect(parseSpec(argument)).toEqual(spec));

test.each(["--tokens lots x", "--tokens 0 x", '--check "open x', "--token 5 x"])("/goal %s is refused", (argument) => {
	expect(() => parseSpec(argument)).toThrow("--tokens");
});

test("a goal continues until its check passes, leaves no tools, and can be restarted from the history", async () => {
	const { box, pi, run, script, requests } = await goalBox();
	script.push("I stop here.", done, calls(["bash", { command: "touch made" }]), done);
	expect(await run('/goal --check "ls made" clear the cache')).toBe("The goal is complete. Done.");
	expect([requests[0].system, requests[2].result]).toEqual([
		expect.stringContaining("Goal: clear the cache"),
		expect.stringMatching(/exited with code 2.*No such file/s),
	]);
	await pi.prompt("hi");
	expect([
		requests.length,
		box.model.last.tools.includes("goal_complete"),
		box.model.last.system.includes("Goal:"),
	]).toEqual([6, false, false]);
	expect((await box.pi(["-p", "/goal history"])).stdout).toMatch(/^1 complete .*clear the cache/);
	script.push(calls(["goal_blocked", { reason: "No key." }]));
	expect(await run("/goal restart 1")).toContain("blocked. No key.");
	expect(await pi.prompt("/goal")).toContain("Check: ls made");
});

test.each([
	["says nothing new", [], "", 3, "no progress"],
	["repeats a call", Array(9).fill(calls(["bash", { command: "true" }])), "", 4, "no progress"],
	["keeps failing the check", Array(9).fill(done), "--check false", 3, "no progress"],
	["passes the turn limit", busy(9), "", 5, "limit of 5 turns"],
	["passes the token limit", busy(9), "--tokens 3k", 2, "limit of 3,000 tokens"],
	["meets a provider error", [{ status: 400 }], "", 1, "provider"],
])("a goal pauses when the model %s", async (_case, replies, options, count, note) => {
	const { pi, run, script, requests } = await goalBox({
		"~/.po/modes.yaml": { default: { packages: [{ name: "goal", config: { maxTurns: 5 } }] } },
	});
	script.push(...replies);
	expect(await run(`/goal ${options} work`)).toContain(note);
	await sleep(200);
	expect([requests.length, pi.status("po-goal")]).toEqual([count, "goal paused"]);
});

test("Esc pauses a goal, which only the user can resume, also in a later process", async () => {
	const { box, pi, run, script, requests } = await goalBox();
	script.push(calls(["bash", { command: "sleep 300" }]));
	const running = run("/goal work");
	await pi.next(({ type }) => type === "tool_execution_start");
	await pi.send({ type: "abort" });
	expect([await running, requests.length]).toEqual([expect.stringContaining("interrupted"), 1]);
	expect(await toolsOf(box, pi).call("minor_mode", { name: "goal", on: true })).toContain("Only the user");
	expect(await pi.prompt("/goal edit work harder")).toContain("Goal (paused): work harder");
	await pi.close();
	script.push(done);
	expect((await box.pi(["-c", "-p", "/goal resume"])).code).toBe(0);
	expect((await box.pi(["-p", "/goal never done"])).code).toBe(1);
});

test("a goal sleeps while its background work runs", async () => {
	const { box, run, script, requests } = await goalBox();
	const gate = calls(["bash", { command: "until [ -e open ]; do sleep 0.05; done; rm open", background: true }]);
	script.push(gate, "Waiting.", done);
	await run("/goal work");
	await sleep(500);
	expect(requests).toHaveLength(2);
	box.write({ open: "" });
	await expect.poll(() => box.model.last.result).toBe("The goal is complete.");

	script.push(gate, () => void setTimeout(() => box.write({ open: "" }), 500), done);
	expect([(await box.pi(["-p", "/goal work"])).code, requests.length]).toEqual([0, 8]);
});

test("nothing goes on past a pause: not the run, not the model's own switch, not a background run's end", async () => {
	const { box, pi, run, script, requests } = await goalBox();
	script.push(
		calls(["bash", { command: "until [ -e open ]; do sleep 0.05; done", background: true }]),
		calls(["minor_mode", { name: "goal", on: false }]),
	);
	expect(await run("/goal work")).toContain("The agent paused it.");
	box.write({ open: "" });
	await sleep(600);
	expect(requests).toHaveLength(2);
	script.push(() => pi.prompt("/goal pause").then(() => busy(1)[0]), ...busy(5));
	await run("/goal resume");
	expect(requests).toHaveLength(3);
});

test("a goal whose process died comes back paused, with its usage", async () => {
	const { box, pi, script, requests } = await goalBox();
	script.push(...busy(6), () => void pi.child.kill("SIGKILL"));
	await pi.prompt("/goal work");
	await expect.poll(() => requests).toHaveLength(7);
	expect((await box.pi(["-c", "-p", "/goal"])).stdout).toMatch(/Goal \(paused\).*4 of 200 turns/s);
});

test("a goal that cannot run says why: no model, a stray word, or plan mode", async () => {
	const { box, pi, run, script } = await goalBox();
	expect(await pi.prompt("/goal stop")).toContain("Use /goal");
	await pi.prompt("/plan");
	script.push(done);
	expect([await run("/goal work"), box.model.last.result]).toEqual([
		expect.stringContaining("No plan has been approved"),
		expect.stringContaining("Plan mode is on"),
	]);
	box.write({ "~/.pi/agent/models.json": { providers: {} } });
	expect((await box.pi(["-p", "/goal work"])).code).toBe(1);
});

test("a paused goal keeps background runs from waking the agent after a reload too, and /goal clear ends it", async () => {
	const reload = 'export default (pi) => pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });';
	const { box, pi, run, script, requests } = await goalBox({ "~/.pi/agent/extensions/again.js": reload });
	script.push(calls(["bash", { command: "until [ -e open ]; do sleep 0.05; done", background: true }]), {
		status: 400,
	});
	await run("/goal work");
	await pi.prompt("/again");
	box.write({ open: "" });
	await sleep(600);
	expect(requests).toHaveLength(2);
	expect([await pi.prompt("/goal clear"), pi.status("po-goal")]).toEqual(["The goal is cleared.", undefined]);
	expect(await pi.prompt("/goal resume")).toContain("no goal");
});
