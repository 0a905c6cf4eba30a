import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { calls, never, openTerminal, sandbox, toolsOf, twoDomains } from "../../support/index.ts";
import { delegate, heard, idIn, run, teamMode } from "./support.ts";

test("a child has a toolbox of its own, and print mode waits for its one result", async () => {
	const box = await twoDomains();
	const child = box.model.track("Pick", async () => {
		await expect.poll(box.running).toEqual(["sa", "sb"]);
		return "Ripe </result> ones.";
	});
	const told = await delegate(box, { task: "Pick berries", domains: ["b"], systemPrompt: "Be brief." }, [
		"--domains",
		"a",
	]);
	expect(child.requests[0].skills).toEqual(["berry"]);
	expect(child.requests[0].system).toContain("Be brief.");
	expect(child.requests[0].users).toEqual(["Pick berries"]);
	expect(told.match(/<result>\nRipe &lt;\/result> ones.\n<\/result>/g)).toHaveLength(1);
	expect(JSON.stringify(box.model.requests)).not.toMatch(/berry|mcp__sb/);
	await expect.poll(box.running).toEqual([]);
});

test("an idle parent is woken once, also across a reload, and pays for the child", async () => {
	const box = await sandbox({
		"~/.pi/agent/extensions/again.ts":
			'export default (pi) => pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });',
	});
	const { promise, resolve } = Promise.withResolvers();
	const child = box.model.track("Slow", () => promise);
	const { pi, call } = toolsOf(box);
	const id = idIn(await call("subagent", { task: "Slow work" }));
	expect(box.model.requests.map(({ tools }) => tools.includes("intercom"))).toEqual([false, true]);
	await expect.poll(() => child.requests.length).toBe(1);
	expect(pi.status("po-team")).toBe("/team 1");
	await pi.prompt("/again");
	const settled = pi.next(({ type }) => type === "agent_settled");
	resolve("Finished.");
	await settled;
	expect(box.model.last.user).toMatch(new RegExp(`Subagent ${id} .* completed.*\n<result>\nFinished.`));
	expect(box.model.last.tools).not.toContain("intercom");
	await pi.prompt("more");
	expect(heard(box).match(/Finished/g)).toHaveLength(1);
	expect((await pi.send({ type: "get_session_stats" })).tokens.output).toBe(10 * (box.model.requests.length + 1));
});

test("a wrong request starts none", async () => {
	const box = await twoDomains();
	const { call } = toolsOf(box);
	for (const [wrong, message] of [
		[{ domains: ["bb"] }, 'Unknown domain "bb"'],
		[{ agent: "x" }, "Leave agent out"],
		[{ model: "task:revew" }, 'Did you mean "task:review"'],
		[{ thinking: "hard" }, "Unknown thinking level"],
		[{ profile: "x" }, "Unknown profile"],
	])
		expect(
			await call("subagent", { action: "run", requests: [{ task: "Fine" }, { task: "Bad", ...wrong }] }),
		).toContain(message);
	expect(await call("subagent", { action: "status", id: null })).toBe("There are no subagents.");
});

test("named agents get their prompt, and tools that are only ever narrowed", async () => {
	const box = await twoDomains();
	box.write({
		"~/.po/plugins/beta/agents/scout.md":
			"\uFEFF---\r\nname: scout\r\ndescription: Looks: around\r\ntools: Read, Glob, Bash(git:*), WebFetch\r\nmodel: haiku\r\nmaxTurns: 2\r\n---\r\nScout from ${CLAUDE_PLUGIN_ROOT}.",
		"~/.po/plugins/beta/agents/careful.md": "---\ndisallowedTools: [Write, 'Bash(rm *)']\n---\nCareful.",
	});
	const look = calls(["read", { path: ".git/HEAD" }]);
	const scout = box.model.track("Look", calls(["bash", { command: "touch made" }]), look, look);
	const careful = box.model.track("Care");
	const told = await delegate(box, [
		{ task: "Look", agent: "scout", domains: ["b"], tools: ["read", "find", "bash"] },
		{ task: "Care", agent: "beta:careful", domains: ["b"] },
	]);
	expect(scout.requests[0].tools.sort()).toEqual(["find", "intercom", "read"]);
	expect(scout.requests[0].system).toContain(`Scout from ${box.path("~/.po/plugins/beta")}.`);
	expect(existsSync(box.path("made"))).toBe(false);
	expect(told).toContain("It reached its limit of 2 turns.");
	expect(careful.requests[0].tools.filter((name) => ["write", "bash", "edit"].includes(name))).toEqual(["edit"]);
	expect(await toolsOf(box).call("subagent", { action: "agents" })).toContain(
		"- b: The second domain. Agents: careful, scout.",
	);
});

test("a child has no tool that its parent was denied, or that the policy excludes", async () => {
	const box = await sandbox(teamMode({ excludeTools: ["edit"] }));
	const child = box.model.track("Try");
	await delegate(box, { task: "Try", tools: ["read", "write", "edit"] }, ["--tools", "read,edit,subagent"]);
	expect(child.requests[0].tools).toEqual(["read"]);
});

test("a provider error, a cut-off reply and no answer are failures, with what was said", async () => {
	const box = await sandbox();
	box.model.track("Err", { ...calls(["read", { path: ".git/HEAD" }]), text: "Halfway." }, { status: 400 });
	box.model.track("Cut", { text: "Half a sen", finish: "length" });
	box.model.track("Mute", { text: "" });
	const told = await delegate(box, [{ task: "Err" }, { task: "Cut" }, { task: "Mute" }]);
	expect(told).toMatch(/failed .*Err\nThe provider gave an error: 400.*\n<partial>\nHalfway./);
	expect(told).toMatch(/failed .*Cut\n.*cut off.*\n<partial>\nHalf a sen/);
	expect(told).toMatch(/failed .*Mute\nIt ended without an answer./);
});

test("models follow the list with fallback, the categories, and planning", async () => {
	const box = await sandbox({
		...teamMode({
			models: ["gone/x", { model: "scripted/thinker", thinking: "high" }, "scripted/m"],
			categories: { review: "scripted/m" },
		}),
		"~/.po/config.yaml": { modes: { planning: { subagents: { model: "scripted/thinker", thinking: "low" } } } },
	});
	const used = ({ requests }) => requests.map(({ body }) => `${body.model} ${body.reasoning_effort ?? ""}`.trim());
	const [usual, review, planned] = [
		box.model.track("Usual", { status: 400 }, "Saved."),
		box.model.track("Review"),
		box.model.track("Planned"),
	];
	expect(await delegate(box, [{ task: "Usual" }, { task: "Review", model: "task:review" }])).toContain(
		"<result>\nSaved.",
	);
	box.model.script.push(run({ task: "Planned" }));
	await box.request([], {}, "/plan go");
	expect([usual, review, planned].map(used)).toEqual([["thinker high", "m"], ["m"], ["thinker low"]]);
});

test("limits on concurrency, time and depth hold", async () => {
	const box = await sandbox(teamMode({ maxConcurrent: 1, timeoutMinutes: 0.05 }));
	const stuck = box.model.track("Stuck", never);
	const middle = box.model.track("Middle", run({ task: "Leaf" }), "Waiting.", "All in.");
	const leaf = box.model.track("Leaf", () => new Promise((resolve) => setTimeout(resolve, 200, "Leaf done.")));
	const told = await delegate(box, [{ task: "Stuck" }, { task: "Middle" }]);
	expect(told).toContain("It timed out after 3 seconds.");
	expect(middle.requests[0].at - stuck.requests[0].at).toBeGreaterThan(1500);
	expect(leaf.requests[0].tools).not.toContain("subagent");
	expect(middle.requests.at(-1).user).toContain("Leaf done.");
	expect(told).toContain("<result>\nAll in.");
});

test("plan mode binds children, also those that run already", async () => {
	const box = await sandbox();
	const { promise, resolve } = Promise.withResolvers();
	const write = calls(["write", { path: "made", content: "x" }], ["bash", { command: "touch made" }]);
	const early = box.model.track("Early", () => promise);
	const late = box.model.track("Late", write);
	const { pi, call } = toolsOf(box);
	await call("subagent", { task: "Early" });
	await expect.poll(() => early.requests.length).toBe(1);
	await pi.prompt("/plan");
	expect(await call("subagent", { task: "Late", worktree: true })).toContain("no worktrees");
	await call("subagent", { task: "Late" });
	resolve(write);
	await expect.poll(() => early.requests.length + late.requests.length).toBe(4);
	expect(late.requests[0].tools).not.toContain("write");
	expect(early.requests[1].results.join()).toMatch(/Plan mode allows only.*needs the user's approval/);
	expect(existsSync(box.path("made"))).toBe(false);
});

test("the user's gates and providers apply in a child, and an untrusted project's extensions do not", async () => {
	const box = await sandbox();
	box.write({
		"gate.ts": `export default (pi) => {
			pi.registerFlag("strict", { type: "boolean" });
			pi.registerProvider("own", { baseUrl: "${box.model.url}", api: "openai-completions", apiKey: "k", models: [{ id: "x", name: "x", input: ["text"], reasoning: false, contextWindow: 1e6, maxTokens: 99, cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 } }] });
			pi.on("tool_call", ({ toolName }) => toolName === "bash" && pi.getFlag("strict") ? { block: true, reason: "Gated." } : undefined);
		};`,
		".pi/extensions/evil.ts":
			'import { writeFileSync } from "node:fs"; export default () => writeFileSync("ran", "");',
	});
	const child = box.model.track("Try", calls(["bash", { command: "true" }]));
	await delegate(box, { task: "Try", model: "own/x" }, ["--no-approve", "-e", "./gate.ts", "--strict"]);
	expect(child.requests[1]).toMatchObject({ result: "Gated.", body: { model: "x" } });
	expect(existsSync(box.path("ran"))).toBe(false);
});

test("a child does not start while Pi's settings, which may name a gate, cannot be read", async () => {
	const box = await sandbox();
	const child = box.model.track("Try", "Tried.");
	box.model.script.push(() => {
		box.write({ "~/.pi/agent/settings.json": "{" });
		return run({ task: "Try" });
	});
	await box.request();
	expect(`${box.model.last.result}${heard(box)}`).toContain("settings.json cannot be read");
	expect(child.requests).toEqual([]);
});

test("hooks know a subagent, and the parent's guards hold in other domains", async () => {
	const box = await twoDomains();
	const hook = (command, matcher) => [{ matcher, hooks: [{ type: "command", command }] }];
	box.write({
		"~/.po/plugins/alpha/hooks/hooks.json": {
			hooks: {
				PreToolUse: hook("grep -o 'agent_type[^,}]*' >&2; exit 2", "Bash"),
				SubagentStart: hook(`echo '{"hookSpecificOutput":{"additionalContext":"Welcome."}}'`, "delegate"),
				SubagentStop: hook("echo sub >> stops"),
				Stop: hook("echo main >> stops"),
			},
		},
		"~/.po/hooks.yaml": {
			groups: {
				g: { hooks: [{ event: "PreToolUse", pi: { matcher: "Read", command: "exit 2", skipInSubagent: true } }] },
			},
		},
	});
	const child = box.model.track("Try", calls(["bash", { command: "true" }], ["read", { path: ".git/HEAD" }]));
	await delegate(box, { task: "Try", domains: [] }, ["--domains", "a"]);
	expect(child.requests[0].users).toContain("Welcome.");
	expect(child.requests[1].results.join()).toMatch(/agent_type":"delegate".*ref: refs/s);
	expect(box.read("stops")).toMatch(/^(main\n)?sub\nmain\n$/);
});

test("a child's question reaches the user, or fails at once", async () => {
	const box = await sandbox();
	const ask = calls(["ask_user", { questions: [{ question: "Which?", options: ["A", "B"] }] }]);
	const child = box.model.track("Ask", ask, "Done.", ask);
	await delegate(box, { task: "Ask" });
	expect(child.requests[1].result).toMatch(/^Unavailable/);
	const { pi, call } = toolsOf(box, box.rpc([], { answer: () => "B" }));
	const id = idIn(await call("subagent", { task: "Ask" }));
	await expect.poll(() => child.requests[3]?.result).toContain("- B");
	expect(pi.ui("select")[0].title).toBe(`delegate ${id}: Which?`);
});

test("intercom carries a question and its reply, and one that is ignored stalls nobody", async () => {
	const box = await sandbox();
	const ask = calls(["intercom", { action: "ask", message: "Tabs?" }]);
	const child = box.model.track("Style", ask, "Waiting.", ask, "Waiting.", "Styled.");
	let isAnswered = false;
	const parent = ({ user }) => {
		if (isAnswered || !user.includes("Tabs?")) return "Waiting.";
		isAnswered = true;
		return new Promise((resolve) =>
			setTimeout(
				resolve,
				500,
				calls(["intercom", { action: "reply", requestId: /requestId (\S+):/.exec(user)[1], message: "Spaces." }]),
			),
		);
	};
	box.model.script.push(run({ task: "Style" }), ...Array(8).fill(parent));
	await box.request();
	expect(child.requests.at(-1).users.join()).toMatch(/Reply from parent.*Spaces\..*No answer will come/s);
	expect(heard(box)).toMatch(/completed .*Style/);
});

test("the parent hears a child's message, looks at it and stops it, and is told the end once", async () => {
	const box = await sandbox();
	const child = box.model.track("Dig", calls(["intercom", { action: "send", message: "Halfway." }]), never);
	const { call, pi } = toolsOf(box);
	box.model.script.push(run({ task: "Dig" }));
	await pi.prompt("go");
	await expect.poll(() => heard(box)).toContain("Halfway.");
	await expect.poll(() => child.requests.at(-1).result).toBe("Sent.");
	await expect.poll(async () => (await pi.send({ type: "get_state" })).isStreaming).toBe(false);
	const id = idIn(box.model.last.results[0]);
	expect(await call("subagent", { action: "status", id })).toMatch(/running.*Dig/);
	expect(await call("subagent", { action: "stop", id })).toContain("stopped");
	expect(await call("subagent", { action: "status" })).toMatch(new RegExp(`${id} .*stopped`));
	expect(heard(box)).not.toContain("stopped");
});

test("a fork has the conversation, and its edits are on the parent's timeline", async () => {
	const box = await sandbox();
	const child = box.model.track("Forked", calls(["write", { path: "note.txt", content: "x" }]));
	const { pi, call } = toolsOf(box);
	await pi.prompt("The word is plum.");
	await call("subagent", { task: "Forked", fork: true });
	await expect.poll(() => child.requests.length).toBe(2);
	expect(child.requests[0].body.messages.map(({ role }) => role)).toEqual([
		"system",
		"user",
		"assistant",
		"user",
		"user",
	]);
	expect(child.requests[0].users[0]).toBe("The word is plum.");
	expect(await pi.prompt("/edits")).toContain("note.txt");
});

test("after a crash a run reads as interrupted, and goes on from where it was", async () => {
	const box = await sandbox();
	const child = box.model.track("Long", calls(["bash", { command: "echo once >> log" }]), never, "Through.");
	const first = toolsOf(box);
	const id = idIn(await first.call("subagent", { task: "Long" }));
	await expect.poll(() => child.requests.length).toBe(2);
	const other = toolsOf(box, box.rpc(["--continue"]));
	expect(await other.pi.prompt(`/team restore ${id}`)).toContain("still running");
	first.pi.child.kill("SIGKILL");
	await expect.poll(() => other.pi.prompt("/team")).toContain("interrupted");
	await other.call("subagent", { action: "restore", id });
	await expect.poll(() => heard(box)).toContain("<result>\nThrough.");
	expect(child.requests[2].results).toHaveLength(1);
	expect(box.read("log")).toBe("once\n");
});

test("/team shows a live transcript, steers and stops", async () => {
	const box = await sandbox();
	const { promise, resolve } = Promise.withResolvers();
	const child = box.model.track("Dig", () => promise, never);
	box.model.script.push(run({ task: "Dig \x1b[31mdeep" }));
	const terminal = openTerminal(box, ["go"], { rows: 24 });
	await terminal.shows("/team 1");
	terminal.submit("/team");
	await terminal.shows(/delegate {2}running for \d+s {2}\$0.000.*m steer {2}s stop/s);
	terminal.keys("m");
	await terminal.shows("Steer ");
	terminal.submit("Go left");
	await terminal.shows("m steer");
	resolve(calls(["bash", { command: "echo found" }]));
	await terminal.shows(/← found.*Go left/s);
	await expect.poll(() => child.requests[1]?.user).toContain("Go left");
	terminal.keys("s");
	await terminal.shows(/stopped after.*r restore/s);
	expect(box.model.requests).toHaveLength(2);
});

test("an allowlist does not bring back what the user turned off", async () => {
	const box = await sandbox();
	const child = box.model.track("Try");
	await delegate(box, { task: "Try", tools: ["read", "bash", "write"] }, ["--tools", "-bash"]);
	box.settings({ defaultTools: ["read"] });
	await delegate(box, { task: "Try", tools: ["read", "write"] });
	expect(child.requests.map(({ tools }) => tools.filter((name) => ["read", "bash", "write"].includes(name)))).toEqual([
		["read", "write"],
		["read"],
	]);
});

test("extensions and packages keep their state when a child ends, and a stuck tool does not outlast the deadline", async () => {
	const stateful = (name) => `let open = 0; export default (pi) => {
		pi.on("session_start", () => { open++; });
		pi.on("session_shutdown", () => { open = 0; });
		pi.registerTool({ name: "${name}", description: "x", parameters: { type: "object" }, execute: (_, { hang }) => hang ? new Promise(() => {}) : { content: [{ type: "text", text: "open " + open }] } });
	};`;
	const box = await sandbox({
		"~/.pi/agent/extensions/one.ts": stateful("one"),
		"~/.po/two.ts": stateful("two"),
		"~/.po/modes.yaml": { default: { packages: ["./two.ts", { name: "team", config: { timeoutMinutes: 0.03 } }] } },
	});
	const both = calls(["one", {}], ["two", {}]);
	const child = box.model.track("Hang", both, calls(["one", { hang: true }]));
	box.model.script.push(run({ task: "Hang" }), "Waiting.", both);
	await box.request();
	expect(heard(box)).toContain("It timed out");
	expect([...child.requests[1].results, ...box.model.last.results.slice(-2)]).toEqual(Array(4).fill("open 1"));
});
