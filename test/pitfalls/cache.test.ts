import { expect, test } from "vitest";
import { run } from "../features/team/support.ts";
import { calls, sandbox, twoDomains } from "../support/index.ts";

const GATE = "until [ -e open ]; do sleep 0.02; done";
const APPENDS = { compat: { supportsMidConvoSystemMessages: true } };
const STARTS = {
	"a background run": [calls(["bash", { command: GATE, background: true }])],
	"a subagent": [run({ task: "Wait" })],
	"a workflow": [calls(["tool_search", { query: "workflow" }]), calls(["workflow", { action: "run", name: "w" }])],
};
const continues = (before, after) =>
	expect(after.body.messages.slice(0, before.body.messages.length)).toEqual(before.body.messages);

/** The last request before the agent goes idle, the one that `work` wakes it for, and a typed one after that. */
async function aroundWakeUp(work, ...meanwhile) {
	const box = await twoDomains();
	box.write({
		"~/.po/workflows/w.workflow.yml": { jobs: { a: { steps: [{ run: GATE }] } } },
		"~/.po/profiles.yaml": { profiles: { entries: { p: { persona: "agents/p" } } } },
		"~/.po/agents/p/SOUL.md": "Be terse.",
		"~/.pi/agent/extensions/again.ts":
			'export default (pi) => pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });',
	});
	box.model.track("Wait", calls(["bash", { command: GATE }]));
	box.model.script.push(...STARTS[work]);
	// Pi's own prompt changes when a server finishes connecting.
	const pi = box.rpc(["--domains", "a", "--profile", "p", "--no-mcp"]);
	for (const text of ["/po minor help on", "start", ...meanwhile]) await pi.prompt(text);
	const before = box.model.last;
	const settled = pi.next(({ type }) => type === "agent_settled");
	box.write({ open: "" });
	await settled;
	const woken = box.model.last;
	expect(woken.user).toMatch(/completed|exited/);
	await pi.prompt("more");
	return { before, woken, typed: box.model.last };
}

test.each(Object.keys(STARTS))("the turn that %s wakes has the prompt of the typed turns around it", async (work) => {
	const { before, woken, typed } = await aroundWakeUp(work);
	expect(woken.skills).toEqual(["apple"]);
	expect(woken.system).toMatch(/Be terse\..*<help-mode>/s);
	continues(before, woken);
	continues(woken, typed);
});

test.each(Object.keys(STARTS))("the turn that %s wakes has the tools of the typed turns around it", async (work) => {
	const { before, woken, typed } = await aroundWakeUp(work);
	// intercom goes with the last subagent.
	const kept = before.body.tools.filter((tool) => tool.function.name !== "intercom");
	expect([woken.body.tools, typed.body.tools]).toEqual([kept, kept]);
});

test("a wake-up that is the first turn after a reload keeps the prompt too", async () => {
	const { before, woken, typed } = await aroundWakeUp("a background run", "/again");
	continues(before, woken);
	continues(woken, typed);
});

test("a goal's own turns keep the prompt and tools of its first", async () => {
	const box = await twoDomains();
	await box.pi(["--domains", "a", "--no-mcp", "-p", "/goal work"]);
	const [first, second, third] = box.model.requests;
	expect([third.skills, third.body.tools]).toEqual([["apple"], first.body.tools]);
	continues(first, second);
	continues(second, third);
});

const TOGGLES = [
	["/po minor help on", "/po minor help off"],
	["/method on", "/method off"],
	["/plan", "/plan off"],
	["/po minor author on", "/po minor author off"],
	["/goal work", "/goal clear"],
];

/** Goes into a minor mode and out again. Resolves to the requests before, in and after it, and all the notices. */
async function toggle(on, off) {
	const box = await sandbox({}, APPENDS);
	const pi = box.rpc();
	await pi.prompt("one");
	const entered = on.startsWith("/goal") && pi.next(({ type }) => type === "agent_settled");
	await pi.prompt(on);
	await (entered || pi.prompt("two"));
	await pi.prompt(off);
	await pi.prompt("three");
	const [before, inside] = box.model.requests;
	return { before, inside, after: box.model.last, notices: pi.ui("notify").map(({ message }) => message) };
}

test.each(TOGGLES)("%s and %s only append to the messages", async (on, off) => {
	const { before, inside, after } = await toggle(on, off);
	expect(inside.system.slice(before.system.length)).toMatch(/<\w+-mode>/);
	continues(before, inside);
	continues(inside, after);
});

test.each(TOGGLES)("%s keeps the list of tools, or says that it costs the cache", async (on, off) => {
	const { before, inside, notices } = await toggle(on, off);
	if (inside.tools.join() === before.tools.join()) expect(inside.body.tools).toEqual(before.body.tools);
	else expect(notices.join("\n")).toMatch(/cache/i);
});
