import { readdirSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { findCycle } from "../../extensions/config/cycle.ts";
import { calls, never, openTerminal, sandbox, toolsOf } from "../support/index.ts";
import { heard, idIn, teamMode } from "./team/support.ts";

const CHAIN = {
	action: "upsert",
	tasks: [
		{ ref: "a", subject: "Design" },
		{ subject: "Build", blockedBy: ["a"] },
	],
};
const assign = (id, more) => ({ action: "assign", assignments: [{ id, ...more }] });

test("dependencies hold, a cycle saves nothing, and the graph outlasts compaction", async () => {
	const box = await sandbox();
	box.settings({ compaction: { keepRecentTokens: 1 } });
	const { pi, call } = toolsOf(box);
	const listed = "#1 [pending] Design\n#2 [pending] Build · blocked by 1";
	expect(await call("task", CHAIN)).toBe(listed);
	expect(
		await call("task", { action: "upsert", tasks: [{ subject: "More" }, { id: 1, addBlockedBy: ["2"] }] }),
	).toContain("cycle: 1 waits for 2 waits for 1");
	expect(await call("task", { action: "upsert", id: "#2", status: "completed" })).toContain("blocked by 1 (pending)");
	expect(await call("task", assign("2"))).toContain("blocked by 1");
	expect(await call("task", assign("1", { agent: "nobody" }))).toContain("Unknown agent");
	await pi.send({ type: "compact" });
	expect(await call("task", { action: "list" })).toBe(listed);
	expect(heard(box)).toContain(`Open tasks (2):\n${listed}`);
	await call("task", { action: "upsert", id: "1", status: "completed" });
	expect(await call("task", { action: "clear" })).toBe("Removed 1 completed task. 1 left.");
	await pi.send({ type: "clone" });
	expect(await pi.prompt("/tasks")).toBe("#2 [pending] Build");
	await pi.send({ type: "new_session" });
	expect(await pi.prompt("/tasks")).toBe("There are no tasks.");
});

test("a subagent's outcome updates its task, and a failure blocks the dependants", async () => {
	const box = await sandbox();
	const design = box.model.track("Task 1", { status: 400 }, "Use a queue.");
	const build = box.model.track("Task 2", calls(["task", { action: "list" }]), never);
	const { pi, call } = toolsOf(box);
	const settle = async (text) => {
		await expect.poll(() => heard(box)).toContain(text);
		await expect.poll(async () => (await pi.send({ type: "get_state" })).isStreaming).toBe(false);
	};
	await call("task", CHAIN);
	await call("task", assign("1", { model: "scripted/thinker" }));
	await settle("The provider gave an error");
	expect(design.requests[0].body.model).toBe("thinker");
	expect(await call("task", assign("2"))).toContain("blocked by 1 (failed)");
	await call("subagent", { action: "restore", id: idIn(await pi.prompt("/tasks 1")) });
	await settle("Use a queue.");
	await call("task", assign("2"));
	await expect.poll(() => build.requests[1]?.result).toMatch(/#1 \[completed\].*\n#2 \[in_progress\]/);
	expect(build.requests[0].user).toContain("<result>\nUse a queue.");
	expect(await call("task", assign("2"))).toContain("assigned already");
	expect(await pi.prompt("/tasks cancel 2")).toBe("#2 [pending] Build");
	expect(await pi.prompt("/team")).toContain("stopped");
});

test("concurrent writers lose nothing, and a killed owner's task fails", async () => {
	const box = await sandbox(teamMode({}, { shared: true }));
	const writers = ["p", "q", "r"].map((name) => {
		box.model.track(
			`Write ${name}`,
			calls(...Array.from({ length: 20 }, (_, n) => ["task", { action: "upsert", subject: `${name}${n}` }])),
		);
		return box.pi(["-p", `Write ${name}`]);
	});
	await Promise.all(writers);
	const child = box.model.track("Task 1", never);
	const { pi, call } = toolsOf(box);
	expect(new Set((await call("task", { action: "list" })).match(/[pqr]\d+$/gm)).size).toBe(60);
	await call("task", assign("1"));
	await expect.poll(() => child.requests.length).toBe(1);
	pi.child.kill("SIGKILL");
	expect((await box.pi(["-p", "/tasks 1"])).stdout).toMatch(/\[failed\].*was interrupted/s);

	const file = `~/.po/tasks/${readdirSync(box.path("~/.po/tasks"))[0]}`;
	box.write({ [file]: '{"version": 1, "tasks": [' });
	expect(await toolsOf(box).call("task", CHAIN)).toContain(`Po cannot read ${box.path(file)}`);
	expect(box.read(file)).toBe('{"version": 1, "tasks": [');
});

test("the widget and /tasks show the graph", async () => {
	const box = await sandbox();
	box.model.script.push(calls(["task", CHAIN]));
	const terminal = openTerminal(box, ["go"], { rows: 24 });
	await terminal.shows(/Tasks: 0 of 2 done\n #1 \[pending\] Design\n #2 \[pending\] Build · blocked by 1\n/);
	terminal.submit("/tasks delete 1");
	await terminal.shows(/Tasks: 0 of 1 done\n #2 \[pending\] Build\n/);
	terminal.submit("/tasks");
	await terminal.shows("→ #2 [pending] Build");
});

test("a cycle is found exactly when a task can reach itself", async () => {
	const id = fc.constantFrom(..."abcdef");
	await fc.assert(
		fc.asyncProperty(fc.dictionary(id, fc.array(id, { maxLength: 2 })), async (graph) => {
			const reaches = (from, to, hops) =>
				hops > 0 && (graph[from] ?? []).some((next) => next === to || reaches(next, to, hops - 1));
			const cycle = findCycle(new Map(Object.entries(graph)));
			expect(Boolean(cycle)).toBe(Object.keys(graph).some((node) => reaches(node, node, 6)));
			for (const [index, next] of cycle?.slice(1).entries() ?? []) expect(graph[cycle[index]]).toContain(next);
		}),
		{ seed: 7, numRuns: 300 },
	);
});

test("in a mode without the feature, its command says so and reaches no model", async () => {
	const box = await sandbox({ "~/.po/modes.yaml": { default: { packages: ["read"] } } });
	expect([await box.rpc().prompt("/tasks"), box.model.requests]).toEqual([
		expect.stringContaining('lacks the feature "task"'),
		[],
	]);
});
