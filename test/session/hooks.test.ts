import { chmodSync, existsSync } from "node:fs";
import { expect, test } from "vitest";
import { ruleHolds } from "../../extensions/session/hooks/rule.ts";
import { calls, isAlive, PI, sandbox, toolsOf } from "../support/index.ts";

const LOG = "cat >> log; echo >> log";
const say = (json) => `echo '${JSON.stringify(json)}'`;
const on = (command, matcher, more) => ({ matcher, hooks: [{ type: "command", command, ...more }] });

async function hookBox(hooks, files = {}) {
	const box = await sandbox({
		"~/.po/domains.yaml": {
			plugins: { roots: ["my plugins"] },
			domains: { default: { plugins: ["kit"] }, quiet: { plugins: [{ name: "kit", hooks: false }] } },
		},
		"~/.po/my plugins/kit/hooks/hooks.json": { description: "Hooks.", hooks },
		log: "",
		"~/.bashrc": "echo not for hooks",
		...files,
	});
	const logged = () =>
		box
			.read("log")
			.split("\n")
			.filter(Boolean)
			.map((line) => JSON.parse(line));
	return { ...box, logged, sent: () => JSON.stringify(box.model.last.body) };
}

test("PreToolUse gets Claude's payload and blocks on exit 2, only while its domain is on", async () => {
	const box = await hookBox(
		{ PreToolUse: [on("sh ${CLAUDE_PLUGIN_ROOT}/gate", "Bash")] },
		{ "~/.po/my plugins/kit/gate": `${LOG}; echo not that >&2; exit 2` },
	);
	const { call, pi } = toolsOf(box);
	expect(await call("bash", { command: "touch made", timeout: 2 })).toBe(
		"The PreToolUse hook of kit blocked this call: not that",
	);
	await call("read", { path: "log" });
	expect(box.logged()).toEqual([
		{
			session_id: expect.any(String),
			transcript_path: expect.stringMatching(/\.jsonl$/),
			cwd: box.repo,
			permission_mode: "default",
			hook_event_name: "PreToolUse",
			tool_name: "Bash",
			tool_input: { command: "touch made", timeout: 2000 },
			tool_use_id: expect.any(String),
		},
	]);
	expect(existsSync(box.path("made"))).toBe(false);
	await pi.prompt("/domains quiet");
	await call("bash", { command: "touch made" });
	expect(existsSync(box.path("made"))).toBe(true);
});

test("a hashline edit reaches hooks as old and new text, before and after, though the file has shifted", async () => {
	const box = await hookBox(
		{ PreToolUse: [on(LOG, "Edit|Write")], PostToolUse: [on(LOG, "Edit")] },
		{ "a b.txt": "one\ntwo\nthree\n" },
	);
	const { call, tag } = toolsOf(box);
	const input = {
		path: "a b.txt",
		tag: await tag("a b.txt"),
		edits: [
			{ from: 1, to: 2, content: "1" },
			{ after: 3, content: "four" },
		],
	};
	box.write({ "a b.txt": "zero\none\ntwo\nthree\n" });
	await call("edit", input);
	await call("write", { path: "~/new.txt", file_path: "decoy", content: "x" });
	const file_path = box.path("a b.txt");
	const parts = [
		{ file_path, old_string: "one\ntwo", new_string: "1", replace_all: false },
		{ file_path, old_string: "three", new_string: "three\nfour", replace_all: false },
	];
	expect(box.logged().map(({ tool_input }) => tool_input)).toEqual([
		...parts,
		...parts,
		{ file_path: box.path("~/new.txt"), content: "x" },
	]);
	expect(box.read("a b.txt")).toBe("zero\n1\nthree\nfour\n");
});

test("JSON replies rewrite input and output, add context, ask, deny and halt", async () => {
	const reply = (rule, hookSpecificOutput, more) =>
		on(say({ hookSpecificOutput, ...more }), "Bash", { if: `Bash(${rule})` });
	const box = await hookBox({
		PreToolUse: [
			reply("old", { updatedInput: { command: "echo new" }, additionalContext: "Mind this." }),
			reply("echo ask *", { permissionDecision: "ask", permissionDecisionReason: "Sure?" }),
			reply("rm:*", { permissionDecision: "deny", permissionDecisionReason: "No rm." }),
			reply("halt", {}, { continue: false, stopReason: "Enough." }),
		],
		PostToolUse: [
			reply("echo secret", { updatedToolOutput: { stdout: "redacted" } }, { decision: "block", reason: "Leaky." }),
		],
		PostToolUseFailure: [on(LOG)],
	});
	const answers = [true, false];
	const { call, pi } = toolsOf(box, box.rpc([], { answer: () => answers.shift() }));
	const bash = (command) => call("bash", { command });
	expect(await bash("old")).toMatch(/^new\s+Mind this\.$/);
	expect([await bash("echo ask me"), await bash("echo ask me")]).toEqual([
		"ask me\n",
		expect.stringContaining("did not get it: Sure?"),
	]);
	expect(await bash("cd . && A=1 rm -f x")).toContain("No rm.");
	expect(await bash("echo secret")).toMatch(/^redacted\s+The PostToolUse hook of kit says: Leaky\.$/);
	await bash("exit 4");
	expect(box.logged()).toMatchObject([{ error: expect.stringContaining("code 4") }]);
	const before = box.model.requests.length;
	box.model.script.push(calls(["bash", { command: "halt" }]));
	expect(await pi.prompt("go")).toContain("stopped the run: Enough.");
	expect(box.model.requests.length).toBe(before + 1);
});

test("hooks apply to a script's calls, and to a plugin server's tools under Claude's name", async () => {
	const box = await hookBox({
		PreToolUse: [on(`${LOG}; echo denied >&2; exit 2`, "Bash|mcp__plugin_kit_my-db__whoami")],
	});
	box.write({ "~/.po/my plugins/kit/.mcp.json": { "my-db": box.server("db") } });
	const { call } = toolsOf(box);
	expect(await call("codemode", { code: 'return await tools.bash({command: "touch made"})' })).toContain("denied");
	expect(await call("codemode", { code: "return await tools.mcp__my_db__whoami({})" })).toContain("denied");
	expect(box.logged().map(({ tool_name }) => tool_name)).toEqual(["Bash", "mcp__plugin_kit_my-db__whoami"]);
	expect(existsSync(box.path("made"))).toBe(false);
});

test("SessionStart gives context once, when its domain comes on and after compaction, and explain runs nothing", async () => {
	const box = await hookBox({
		SessionStart: [on(`${LOG}; echo Welcome`, "startup|compact")],
		PreCompact: [on(LOG, "manual")],
		SessionEnd: [on(LOG)],
	});
	box.settings({ compaction: { keepRecentTokens: 1 } });
	await box.explain();
	await box.po(["doctor"]);
	const pi = box.rpc(["--domains", "quiet"]);
	await pi.prompt("one");
	expect([box.sent().includes("Welcome"), box.logged()]).toEqual([false, []]);
	for (const text of ["/domains default", "two", "/domains default", "three"]) await pi.prompt(text);
	expect(box.sent().match(/Welcome/g)).toHaveLength(1);
	await pi.send({ type: "compact" });
	await pi.prompt("four");
	expect(box.sent()).toContain("Welcome");
	await pi.close();
	expect(box.logged().map(({ source, trigger, reason }) => source ?? trigger ?? reason)).toEqual([
		"startup",
		"manual",
		"compact",
		"prompt_input_exit",
	]);
});

test("UserPromptSubmit adds context or drops the prompt, and Stop can refuse eight times", async () => {
	const box = await hookBox({
		UserPromptSubmit: [on("grep -q forbidden && { echo no >&2; exit 2; }; echo Extra")],
		Stop: [on(`${LOG}; ${say({ decision: "block", reason: "Keep going." })}`)],
	});
	const pi = box.rpc();
	expect([await pi.prompt("forbidden"), box.model.requests.length]).toEqual([
		expect.stringContaining("dropped the prompt: no"),
		0,
	]);
	box.model.script.push("first reply");
	expect(await pi.prompt("fine")).toContain("refused 8 times");
	expect([box.model.requests.length, box.sent()]).toEqual([9, expect.stringMatching(/Extra.*Keep going/)]);
	expect(box.logged().slice(0, 2)).toMatchObject([
		{ stop_hook_active: false, last_assistant_message: "first reply" },
		{ stop_hook_active: true },
	]);
});

test("a hook that hangs, floods, fails or is missing only warns, and leaves no process", async () => {
	const hooks = [
		on("sleep 300 & echo $! > pid; wait", "", { timeout: 0.5 }),
		on("yes"),
		on("echo why >&2; exit 1"),
		on("absent-program", "", { args: [] }),
		on("echo '{oops'"),
	];
	const box = await hookBox({ PreToolUse: hooks });
	const pi = box.rpc();
	box.model.script.push(calls(["bash", { command: "echo ran" }]));
	const notices = await pi.prompt("go");
	for (const text of [
		"timed out after 0.5 seconds",
		"printed more than 4 MiB",
		"code 1. why",
		"could not start absent-program",
		"invalid JSON",
	])
		expect(notices).toContain(text);
	expect([box.model.last.results, isAlive(Number(box.read("pid")))]).toEqual([["ran\n"], false]);
});

test("an async hook holds nothing up, and asyncRewake wakes the agent", async () => {
	const box = await hookBox({
		PostToolUse: [
			on("until [ -e open ]; do sleep 0.05; done; echo Found a bug >&2; exit 2", "Bash", { asyncRewake: true }),
		],
	});
	expect(await toolsOf(box).call("bash", { command: "echo ran" })).toBe("ran\n");
	box.write({ open: "" });
	await expect.poll(() => box.model.last.user).toContain("Found a bug");
});

test("groups run in order before plugins' hooks, as the mode's layers say, and a repository's need trust", async () => {
	const row = (word, order) => ({ event: "PreToolUse", pi: { command: `echo ${word} >> order`, order } });
	const box = await hookBox(
		{ PreToolUse: [on("echo plugin >> order")] },
		{
			"~/.po/hooks.yaml": {
				groups: { base: { core: true, hooks: [row("core", 2)] }, extra: { hooks: [row("extra", 1)] } },
			},
			".po/hooks.yaml": { groups: { extra: { hooks: [row("repository", 3)] } } },
			"~/.po/modes.yaml": {
				layers: { empty: { hookGroups: [] }, typo: { hookGroups: ["extar"] } },
				majorMode: { copilot: [], lean: ["empty"], bad: ["typo"] },
			},
		},
	);
	const order = async (...args) => {
		box.write({ order: "" });
		box.model.script.push(calls(["read", { path: "log" }]));
		await box.request(args);
		return box.read("order").trim().split("\n");
	};
	expect(await order()).toEqual(["extra", "core", "plugin"]);
	expect(await order("--approve")).toEqual(["core", "repository", "plugin"]);
	expect(await order("--major-mode", "lean")).toEqual(["core", "plugin"]);
	await expect(order("--major-mode", "bad")).rejects.toThrow('Did you mean "extra"');
});

test("explain lists each hook that cannot run, with the reason", async () => {
	const box = await hookBox({
		Stop: [{ hooks: [{ type: "prompt", prompt: "Done?" }] }],
		Notification: [on("x")],
		PreToolUse: [on("x", "("), on("x", "Bash")],
	});
	expect((await box.explain()).hooks.map(({ obstacle }) => obstacle)).toEqual([
		expect.stringContaining('"prompt"'),
		expect.stringContaining("Notification"),
		expect.stringContaining("regex"),
		null,
	]);
	expect((await box.po(["--explain"])).stdout).toContain("Hooks that do not run (3)");
});

test.each([
	["Bash(git push:*)", { command: "git push" }, true],
	["Bash(git push:*)", { command: 'echo "$(git "push" -f)"' }, true],
	["Bash(git push:*)", { command: "echo git push; git pushy" }, false],
	["Bash(git *)", { command: "echo 'unclosed" }, true],
	["Bash(git push *)", { command: "timeout 20 /usr/bin/git push" }, true],
	["Edit(*.env)", { file_path: "/r/a/.env" }, true],
	["Edit(src/*.ts)", { file_path: "/r/src/a/b.ts" }, false],
	["Edit(src/**/*.ts)", { file_path: "/r/src/b.ts" }, true],
	["Read", { command: "ls" }, false],
])("the rule %s for %j is %s", (rule, input, holds) => {
	expect(ruleHolds(rule, [input.command ? "Bash" : "Write"], input, ["/r/src", "/r"])).toBe(holds);
});

test("a core guard holds though another file has an error, and a new session may interrupt start hooks", async () => {
	const slow = ["a", "b", "c"].map((word) => ({ event: "SessionStart", pi: { command: `sleep 1 # ${word}` } }));
	const box = await sandbox({
		"~/.po/hooks.yaml": {
			groups: { guard: { core: true, hooks: [...slow, { event: "PreToolUse", pi: { command: "exit 2" } }] } },
		},
		"~/.po/domains.yaml": "domain: {}",
	});
	const { call, pi } = toolsOf(box);
	await pi.send({ type: "new_session" });
	expect(await call("bash", { command: "true" })).toContain("blocked this call");
});

test("Ctrl+C ends a hook along with Pi", async () => {
	const box = await hookBox({ UserPromptSubmit: [on("echo $$ > log; sleep 300")] });
	const child = box.start(process.execPath, [PI, "-p", "hi"], { stdio: "ignore" });
	await expect.poll(() => box.read("log"), { timeout: 10_000 }).toMatch(/\d\n/);
	child.kill("SIGINT");
	await expect.poll(() => isAlive(Number(box.read("log")))).toBe(false);
});

test("a Codex plugin's hooks.json at its root may name a script of its own with ./", async () => {
	const box = await sandbox({
		"~/.po/domains.yaml": { plugins: { entries: { kit: "kit" } }, domains: { default: { plugins: ["kit"] } } },
		"~/.po/kit/hooks.json": { hooks: { UserPromptSubmit: [on("./say.sh")] } },
		"~/.po/kit/say.sh": "#!/bin/sh\necho Said",
	});
	chmodSync(box.path("~/.po/kit/say.sh"), 0o755);
	expect(JSON.stringify((await box.request()).body)).toContain("Said");
});

test("a PreCompact hook can prevent compaction", async () => {
	const box = await hookBox({ PreCompact: [on("echo Not now >&2; exit 2")] });
	box.settings({ compaction: { keepRecentTokens: 1 } });
	const pi = box.rpc();
	for (const text of ["one", "two"]) await pi.prompt(text);
	await expect(pi.send({ type: "compact" })).rejects.toThrow(/cancel/i);
	expect([pi.ui("notify").at(-1).message, box.model.summaries.requests]).toEqual([
		expect.stringContaining("Not now"),
		[],
	]);
});

test("the trust question lists a repository's hooks", async () => {
	const box = await sandbox({
		".po/hooks.yaml": { groups: { g: { hooks: [{ event: "Stop", pi: { command: "make tidy" } }] } } },
	});
	const pi = box.rpc();
	await pi.prompt("hi");
	expect(pi.ui("select")[0].title).toContain("Hook Stop: make tidy");
});
