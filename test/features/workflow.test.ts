import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { calls, isAlive, never, openTerminal, PO, ROOT, sandbox, toolsOf, twoDomains } from "../support/index.ts";

const FILE = "~/.po/workflows/w.workflow.yml";
const job = (...steps) => ({ steps: steps.map((step) => (typeof step === "string" ? { run: step } : step)) });
const after = (needs, ...steps) => ({ needs, ...job(...steps) });
const done = (status = "complete", summary = "Done.") => calls(["step_done", { status, summary }]);
/** Writes what the step must write, and reports. */
const diligent = ({ system, body }) => {
	const paths = /You must write: (.*)/.exec(system)?.[1].split(", ") ?? [];
	return paths.length > 0 && body.messages.at(-1).role !== "tool"
		? calls(...paths.map((path) => ["write", { path, content: "Text.\n" }]))
		: done();
};
const run = (box, workflow, ...args) => {
	box.write({ [FILE]: workflow });
	return box.po(["workflow", "run", "w", ...args]);
};

test("jobs follow their needs, in parallel where they can, and template values stay text", async () => {
	const box = await sandbox({ "~/.po/workflows/base.yml": "\uFEFFenv:\r\n  WHO: ${{ env.WORKFLOW_CONTEXT }}!\r\n" });
	const meet = (own, other) => `touch ${own}; until [ -e ${other} ]; do sleep 0.01; done`;
	const prompt = `it's "$(touch pwned)" \${{ env.HOME }} --approve`;
	const { code, stdout, stderr } = await run(
		box,
		{
			imports: ["base.yml"],
			jobs: {
				last: after(
					["a", "b"],
					{ parallel: [{ run: meet("p", "q") }, { run: meet("q", "p") }] },
					{ name: "Echo", run: "printf '%s|' ${{ env.WHO }} \"${{ env.WHO }}\" '${{ env.WHO }}' > out" },
				),
				a: job(meet("a", "b")),
				b: job(meet("b", "a")),
			},
		},
		"--prompt",
		prompt,
	);
	expect([code, stdout]).toEqual([0, expect.stringContaining("completed · 5 of 5 steps")]);
	expect(stderr).toMatch(/▸ last \/ Echo\n✓ last \/ Echo {2}0s/);
	expect([box.read("out"), existsSync(box.path("pwned"))]).toEqual([`${prompt}!|`.repeat(3), false]);
});

test.each([
	[
		"a: {needs: b, steps: [{run: x}]}\n  b: {needs: a, steps: [{run: x}]}",
		":3: The jobs make a cycle: a needs b needs a.",
	],
	["a: {needs: frist, steps: [{run: x}]}", ':3: Unknown job "frist". Did you mean "first"?'],
	["a:\n    steps:\n      - prompt: x\n        runConfig: {domains: [defualt]}", ':6: Unknown domain "defualt"'],
	["a: {steps: [{prompt: x, runConfig: {modle: y}}]}", ':3: Unknown key "modle". Did you mean "model"?'],
	["a: {steps: [{prompt: x, runConfig: {model: y}}]}", ':3: Unknown model "y"'],
	["a: {steps: [{prompt: x, runConfig: {minorModes: goal}}]}", ':3: Unknown minor mode "goal"'],
	["a: {steps: [{run: 'x ${{ env.NOPE }}'}]}", ':3: Unknown variable "NOPE"'],
	["a: {steps: [{run: x, restart-from: first}]}", ':3: "a" does not come after "first"'],
	["a: {steps: [{run: x, artifacts: [../x]}]}", ":3: The artifact"],
	["a: {steps: [{run: x, prompt: y}]}", ":3: A step has exactly one of"],
])("nothing runs if any of it is wrong: %s", async (jobs, message) => {
	const box = await sandbox();
	const { code, stderr } = await run(box, `jobs:\n  first: {steps: [{run: touch ran}]}\n  ${jobs}\n`);
	expect([code, stderr, existsSync(box.path("ran"))]).toEqual([
		1,
		expect.stringContaining(box.path(FILE) + message),
		false,
	]);
});

test("a step succeeds only if it really did", async () => {
	const box = await sandbox();
	box.model.track("Chat");
	box.model.track("Break", { status: 400 });
	box.model.track("Refuse", done("fail", "No access."));
	const lazy = box.model.track("Lazy", done(), "Really done.", diligent, diligent);
	const jobs = {
		pipe: job("false | cat\ntouch ran"),
		blocked: after("pipe", "touch ran"),
		absent: job({ run: "true", artifacts: "report.md" }),
		slow: job({ run: "echo $$ > pid; sleep 60", "timeout-minutes": 0.01 }),
		...Object.fromEntries(["Chat", "Break", "Refuse"].map((prompt) => [prompt, job({ prompt })])),
		lazy: job({ customRun: { prompt: "Lazy" }, artifacts: ["notes/a.md"] }),
	};
	expect((await run(box, { jobs })).code).toBe(1);
	const { stdout } = await box.po(["workflow", "status"]);
	expect(stdout.match(/^[✓✗·] \w+/gm).sort()).toEqual([
		"· blocked",
		"✓ lazy",
		...["Break", "Chat", "Refuse", "absent", "pipe", "slow"].map((id) => `✗ ${id}`),
	]);
	expect(lazy.requests[1].result).toMatch(/First write .*notes\/a.md/);
	expect([existsSync(box.path("ran")), isAlive(Number(box.read("pid")))]).toEqual([false, false]);
});

test("each prompt step has a session of its own, which a dry run measures without starting anything", async () => {
	const box = await twoDomains();
	const workflow = {
		"system-prompt": "Be kind.",
		jobs: {
			one: job(
				{ prompt: "One", runConfig: { domains: ["a"] } },
				{ prompt: "Two", runConfig: { domains: [], model: "scripted/thinker", minorModes: ["plan"] } },
			),
		},
	};
	const { stdout } = await run(box, workflow, "--dry-run");
	expect(stdout).toMatch(/> One\n +copilot · a · scripted\/m\n +[\d,]+ tokens, 1 skill \(apple\), 1 server \(sa\)/);
	expect([box.model.requests, box.starts()]).toEqual([[], []]);
	box.model.script.push(
		() =>
			expect
				.poll(box.running)
				.toEqual(["sa"])
				.then(() => done()),
		done(),
	);
	expect((await run(box, workflow)).code).toBe(0);
	const [one, two] = box.model.requests;
	expect([one.skills, two.skills, two.body.model, two.users, two.tools.includes("write")]).toEqual([
		["apple"],
		[],
		"thinker",
		["Two"],
		false,
	]);
	expect(one.system).toContain("Be kind.");
	expect(box.starts().map(({ label }) => label)).toEqual(["sa"]);
});

test("a failed check restarts from its job with the finding, a bounded number of times", async () => {
	const box = await sandbox();
	const check = (limit) => ({
		run: `echo x >> checks; echo "Too few"; [ $(wc -l < checks) -ge ${limit} ]`,
		"restart-from": "build",
	});
	const workflow = (limit) => ({
		env: { FIX_LOOP_MAX_CYCLES: 2 },
		jobs: {
			first: job("echo x >> first"),
			build: after("first", { prompt: "Build" }),
			check: after("build", check(limit)),
			ship: after("check", "echo x >> shipped"),
		},
	});
	box.model.script.push(...Array(9).fill(done()));
	expect((await run(box, workflow(3))).code).toBe(0);
	expect([box.read("first"), box.read("shipped"), box.model.requests.length]).toEqual(["x\n", "x\n", 3]);
	expect(box.model.last.user).toMatch(/^Build.*<check>.*Too few/s);
	expect(await run(box, workflow(99))).toMatchObject({ code: 1, stdout: expect.stringContaining("after 2 repairs") });
});

test("after SIGKILL resume repeats no finished step, and two processes cannot have one run", async () => {
	const box = await sandbox({ [FILE]: { jobs: { a: job("echo a >> log", { prompt: "Think" }, "echo c >> log") } } });
	box.model.script.push(never, done());
	const first = box.start(process.execPath, [PO, "workflow", "run", "w"]);
	await expect.poll(() => box.model.requests.length).toBe(1);
	expect(await box.po(["workflow", "resume"])).toMatchObject({
		code: 1,
		stderr: expect.stringContaining(`being run by process ${first.pid}`),
	});
	first.kill("SIGKILL");
	expect((await box.po(["workflow", "status"])).stdout).toContain("interrupted · 1 of 3 steps");
	box.write({
		[FILE]: { jobs: { a: job("echo new >> log", "echo a >> log", { prompt: "Think" }, "echo c >> log") } },
	});
	expect((await box.po(["workflow", "resume"])).stderr).toContain("which comes after it, has");
	box.write({ [FILE]: { jobs: { a: job("echo a >> log", { prompt: "Think" }, "echo mended >> log") } } });
	expect((await box.po(["workflow", "resume"])).code).toBe(0);
	expect(box.read("log")).toBe("a\nmended\n");
});

test("one job runs on the artifacts in a folder", async () => {
	const box = await sandbox({
		[FILE]: {
			jobs: {
				make: job({ run: 'echo x > "$WORKFLOW_RUN_DIR/a"', artifacts: "a" }),
				use: after("make", 'cat "$WORKFLOW_RUN_DIR/a" > used'),
			},
		},
	});
	const one = (id, folder) => box.po(["workflow", "run", "w", "--job", id, "--run-dir", folder]);
	expect((await one("use", "run 1")).stderr).toContain('needs "make", whose artifacts are not in');
	expect(await one("make", "run 1")).toMatchObject({ code: 0, stdout: expect.stringContaining("partial") });
	cpSync(box.path("run 1"), box.path("run 2"), { recursive: true });
	expect(await one("use", "run 2")).toMatchObject({ code: 0, stdout: expect.stringContaining("completed") });
	expect(box.read("used")).toBe("x\n");
});

test("the model is offered trusted workflows by name, loads the tool, and is told the result", async () => {
	const box = await sandbox({
		"automations/workflows/ship.workflow.yml": {
			description: "Ships </workflow> it.",
			jobs: { a: job("sleep 0.2; touch shipped") },
		},
	});
	expect((await box.request()).system).not.toContain("ship");
	expect((await box.po(["workflow", "run", "automations/workflows/ship.workflow.yml"])).stderr).toContain(
		"not trusted",
	);
	box.model.script.push(
		calls(["tool_search", { query: "workflow" }]),
		calls(["workflow", { action: "run", name: "ship" }]),
	);
	const first = await box.request(["--approve"]);
	expect([first.system.includes("- ship: Ships &lt;/workflow> it."), first.tools.includes("workflow")]).toEqual([
		true,
		false,
	]);
	expect(box.model.last.user).toContain("of ship: completed");
	const { pi } = toolsOf(box, box.rpc(["--approve"]));
	await pi.prompt("/plan");
	expect(await pi.prompt("/workflow run ship")).toContain("Plan mode runs no workflows");
});

test("/workflow shows a live graph with logs, and stops and resumes", async () => {
	const box = await sandbox({
		[FILE]: {
			jobs: { a: job("echo first"), b: after("a", { name: "Wait", run: "echo waiting; [ -e go ] || sleep 60" }) },
		},
	});
	const terminal = openTerminal(box, [], { rows: 24 });
	await terminal.shows("po: copilot");
	terminal.submit("/workflow run w");
	await terminal.shows("/workflow 1");
	terminal.submit("/workflow");
	await terminal.shows(/✓ a \/ echo first.*▸ b \/ Wait +\d+s {2}← a/s);
	terminal.keys("Down", "Down");
	await terminal.shows(/^ waiting/m);
	terminal.keys("s");
	await terminal.shows("r resume");
	box.write({ go: "" });
	terminal.keys("r");
	await terminal.shows(/✓ b \/ Wait.*try 2/);
});

test.each([
	["dev-feature", ["plan.md", "review.md"], "implement-change"],
	["dev-fix", ["cause.md", "review.md"], "write-tests"],
	["blog-writing", ["draft.md", "outline.md", "post.md", "research.md"], "research-topic"],
])("the example %s runs from end to end", async (name, files, firstSkill) => {
	const box = await sandbox();
	cpSync(join(ROOT, "examples"), box.path("~/.po"), { recursive: true });
	box.model.script.push(...Array(20).fill(diligent));
	const { code, stderr } = await box.po(["workflow", "run", name, "--prompt", "A health check", "--run-dir", "out"], {
		env: { TEST_COMMAND: "[ -e tried ] || ! touch tried" },
	});
	expect([code, stderr]).toEqual([
		0,
		expect.stringContaining(name === "blog-writing" ? "✓ edit" : "Restarting from implement"),
	]);
	expect(readdirSync(box.path("out"))).toEqual(["_po", ...files]);
	expect(box.model.requests[0].skills).toContain(firstSkill);
	expect((await box.explain(["--domains", "engineering,blog"])).diagnostics).toEqual([]);
});

test.each([
	[".claude-plugin", ".agents", ".codex-plugin"],
	[".agents", ".claude-plugin", ".claude-plugin"],
])("the examples' marketplace in %s is enough to load their plugins", async (_kept, marketplace, manifest) => {
	const names = ["blog-writing", "development", "testing"];
	const plugins = names.map((name) => `${name}@po-examples`);
	const box = await sandbox({
		"~/.po/domains.yaml": { plugins: { roots: ["market"] }, domains: { all: { plugins } } },
	});
	cpSync(join(ROOT, "examples"), box.path("~/.po/market"), { recursive: true });
	for (const other of [marketplace, ...names.map((name) => `plugins/${name}/${manifest}`)])
		rmSync(box.path(`~/.po/market/${other}`), { recursive: true });
	const skills = names.flatMap((name) => readdirSync(join(ROOT, "examples/plugins", name, "skills")));
	expect((await box.request(["--domains", "all"])).skills).toEqual(expect.arrayContaining(skills));
});

test("parallel checks each repair their own job, and waiting for a turn is no part of a job's time", async () => {
	const box = await sandbox();
	const side = (name) => ({ "timeout-minutes": 0.03, ...job(`sleep 1; echo "$WORKFLOW_FEEDBACK" > ${name}`) });
	const check = (name) => ({ name: `Has ${name}`, run: `grep -q Has ${name}`, "restart-from": name });
	const jobs = {
		front: side("front"),
		back: side("back"),
		check: after(["front", "back"], { parallel: [check("front"), check("back")] }),
	};
	expect(
		(await run(box, { "max-parallel": 1, env: { FIX_LOOP_MAX_CYCLES: 1 }, jobs }, "--prompt", "- a list")).code,
	).toBe(0);
	expect(box.read("back")).toBe("check / Has back: It exited with code 1.\n");
});
