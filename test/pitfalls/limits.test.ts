import { expect, test } from "vitest";
import { heard } from "../features/team/support.ts";
import { calls, sandbox, toolsOf } from "../support/index.ts";

const ASK = calls(["ask_user", { question: "Which?", options: ["A", "B"] }]);

/** `/later N` fires every pending timer of over ten seconds that was set for N minutes or less. */
const CLOCK = {
	"~/.pi/agent/extensions/clock.ts": `export default (pi) => {
		if (globalThis.hasClock) return;
		globalThis.hasClock = true;
		const pending = new Map();
		const { setTimeout: set, clearTimeout: clear } = globalThis;
		globalThis.setTimeout = Object.assign((callback, ms, ...args) => {
			const timer = set(callback, ms, ...args);
			if (ms > 10_000) pending.set(timer, { ms, fire: () => callback(...args) });
			return timer;
		}, set);
		globalThis.clearTimeout = (timer) => { pending.delete(timer); clear(timer); };
		pi.registerCommand("later", { handler: async (minutes) => {
			for (const [timer, { ms, fire }] of [...pending]) if (ms <= minutes * 60_000) { clearTimeout(timer); fire(); }
			await new Promise((resolve) => set(resolve, 300));
		} });
	};`,
};

test("a question is still open after a week, and its answer then counts", async () => {
	const box = await sandbox(CLOCK);
	const pi = box.rpc([], { answer: () => null });
	box.model.script.push(ASK);
	const asked = pi.next(({ method }) => method === "select");
	const turn = pi.prompt("go");
	const { id, timeout } = await asked;
	await pi.prompt("/later 10080");
	expect([timeout, box.model.requests.length]).toEqual([undefined, 1]);
	pi.answer(id, "B");
	await turn;
	expect(box.model.last.result).toBe("The user answered:\nWhich?\n- B");
});

test("with no configuration, a subagent that is blocked fails after 20 minutes", async () => {
	const box = await sandbox(CLOCK);
	box.model.track("Ask", ASK);
	const { pi, call } = toolsOf(box, box.rpc([], { answer: () => null }));
	await call("subagent", { task: "Ask" });
	await expect.poll(() => pi.ui("select")).toHaveLength(1);
	await pi.prompt("/later 19");
	expect(await pi.prompt("/team")).toContain("running");
	await pi.prompt("/later 20");
	await expect.poll(() => heard(box)).toMatch(/failed.*It timed out after 20 minutes/s);
});

test.each([
	["200 turns", {}, 200],
	["2,000,000 tokens", { "AGENTS.md": "word ".repeat(420_000) }, 4],
])("with no configuration, a goal whose model never stops pauses at %s", async (limit, files, count) => {
	const box = await sandbox(files);
	box.model.script.push(...Array.from({ length: 210 }, (_, n) => calls(["read", { path: `${n}` }])));
	const { code, stdout, stderr } = await box.pi(["-p", "/goal work"]);
	expect([code, stdout + stderr, box.model.requests.length]).toEqual([1, expect.stringContaining(limit), count]);
});
