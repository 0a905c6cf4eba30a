import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { heard, idIn } from "../features/team/support.ts";
import { calls, never, sandbox, toolsOf } from "../support/index.ts";

const WRITE = calls(["write", { path: "made", content: "x" }], ["bash", { command: "touch made" }]);

async function compactable(files, options) {
	const box = await sandbox(files, options);
	box.settings({ compaction: { keepRecentTokens: 1 } });
	return box;
}

/** Waits for the child's request that answers `WRITE`. */
async function expectRefused(box, child, index) {
	await expect.poll(() => child.requests.length).toBeGreaterThan(index);
	const { tools, results } = child.requests[index];
	expect(tools).not.toContain("write");
	expect(results.slice(-2)).toEqual([
		expect.stringMatching(/Plan mode|not found/),
		expect.stringContaining("approval"),
	]);
	expect(existsSync(box.path("made"))).toBe(false);
}

test("live subagents and workflow runs are restated by ID after compaction, and finished ones are not", async () => {
	const box = await compactable({
		"~/.po/workflows/w.workflow.yml": { jobs: { a: { steps: [{ run: "sleep 60" }] } } },
	});
	box.model.track("Slow", never);
	box.model.track("Quick", "Quickly done.");
	const { pi, call } = toolsOf(box);
	await call("subagent", { task: "Quick work" });
	await expect.poll(() => heard(box)).toContain("Quickly done.");
	await expect.poll(async () => (await pi.send({ type: "get_state" })).isStreaming).toBe(false);
	const subagent = idIn(await call("subagent", { task: "Slow work" }));
	await call("tool_search", { query: "workflow" });
	const workflow = idIn(await call("workflow", { action: "run", name: "w" }));
	await pi.send({ type: "compact" });
	await pi.prompt("What runs?");
	expect(box.model.last.results).toEqual([]);
	expect(heard(box).match(/^Still running: .*/gm)).toEqual([
		`Still running: subagent ${subagent}: Slow work`,
		`Still running: workflow run ${workflow}: w`,
	]);
});

test("an approved plan is restated after resume and compaction, by a path that holds it", async () => {
	const box = await compactable();
	box.model.script.push(calls(["plan_submit", { plan: "# Mend it\n\nCarefully." }]), "Mending.");
	const first = box.rpc([], { answer: () => "Approve" });
	await first.prompt("/plan mend");
	await expect.poll(() => first.send({ type: "get_last_assistant_text" })).toEqual({ text: "Mending." });
	await first.close();
	const pi = box.rpc(["--continue"]);
	await pi.send({ type: "compact" });
	await pi.prompt("Go on.");
	expect(box.model.last.results).toEqual([]);
	expect(box.read(/which the user approved, is in (.*)\./.exec(heard(box))[1])).toContain("Carefully.");
});

test("a subagent cannot write when its planning parent has been compacted and resumed", async () => {
	const box = await compactable();
	const first = box.rpc();
	for (const text of ["/plan", "Look around."]) await first.prompt(text);
	await first.send({ type: "compact" });
	await first.close();
	const child = box.model.track("Change", WRITE);
	await toolsOf(box, box.rpc(["--continue"])).call("subagent", { task: "Change it" });
	await expectRefused(box, child, 1);
});

test("a planning subagent cannot write after a compaction of its own", async () => {
	const box = await compactable({ big: "word word word\n".repeat(1900) }, { contextWindow: 24_000 });
	// The summary takes the place of the task, and so must lead to the same script.
	const child = box.model.track("The conversation history", WRITE);
	box.model.track("Read", ...Array(3).fill(calls(["read", { path: "big" }])));
	const { pi, call } = toolsOf(box);
	await pi.prompt("/plan");
	await call("subagent", { task: "Read it" });
	await expectRefused(box, child, 1);
	expect(child.requests[0].users).not.toContain("Read it");
});

test("a subagent that began in plan mode stays read-only when a later process restores it", async () => {
	const box = await sandbox();
	const child = box.model.track("Change", never, WRITE);
	const first = toolsOf(box);
	await first.pi.prompt("/plan");
	const id = idIn(await first.call("subagent", { task: "Change it" }));
	await expect.poll(() => child.requests.length).toBe(1);
	await first.pi.close();
	await box.rpc(["--continue"]).prompt(`/team restore ${id}`);
	await expectRefused(box, child, 2);
});
