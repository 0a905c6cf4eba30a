import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { featureModules } from "../../extensions/features/index.ts";
import { run } from "../features/team/support.ts";
import { calls, sandbox, toolsOf } from "../support/index.ts";

/** Tokens of each declaration as it is sent. */
const BUDGETS = {
	read: 195,
	grep: 180,
	edit: 255,
	bash: 165,
	runs: 175,
	ask_user: 125,
	subagent: 240,
	intercom: 125,
	task: 250,
	minor_mode: 110,
	calendar: 300,
	workflow: 140,
	step_done: 95,
	plan_submit: 65,
	goal_complete: 55,
	goal_blocked: 55,
	open_authoring_file: 75,
	describe_author_tools: 55,
	use_author_tools: 95,
};
const PIS_OWN = ["write", "tool_search"];
const size = ({ system, body }) => countTokens(system + JSON.stringify(body.tools));
const only = (...packages) => ({ "~/.po/modes.yaml": { default: { packages }, majorMode: { copilot: [] } } });

test("every tool that the modes, a subagent or a workflow step bring stays within its budget", async () => {
	const box = await sandbox({ "~/.po/workflows/w.workflow.yml": { jobs: { a: { steps: [{ prompt: "Step" }] } } } });
	await box.po(["workflow", "run", "w"]);
	const child = box.model.track("Help");
	box.model.script.push(calls(["tool_search", { query: "workflow calendar" }]), run({ task: "Help" }));
	await box.pi(["-p", "hi", "/po minor author on", "hi", "/plan", "hi", "/plan off", "/goal work"]);
	const tools = [...box.model.requests, ...child.requests].flatMap(({ body }) => body.tools);
	const sizes = new Map(tools.map((tool) => [tool.function.name, countTokens(JSON.stringify(tool))]));
	expect([...sizes.keys()].sort()).toEqual([...Object.keys(BUDGETS), ...PIS_OWN].sort());
	for (const [name, budget] of Object.entries(BUDGETS)) expect.soft(sizes.get(name), name).toBeLessThanOrEqual(budget);
});

test("a feature that has been on and is off again leaves no byte in the prompt or the tools", async () => {
	const features = Object.keys(featureModules);
	const each = (value) => Object.fromEntries(features.map((name) => [name, value(name)]));
	const box = await sandbox({
		"~/.po/modes.yaml": {
			layers: each((name) => ({ packages: [name] })),
			majorMode: { copilot: [], ...each((name) => [name]) },
		},
	});
	const pi = box.rpc();
	const prefixIn = async (mode) => {
		await pi.prompt(`/mode ${mode}`);
		await pi.prompt("hi");
		expect(pi.status()).toContain(mode);
		return { system: box.model.last.system, tools: new Set(box.model.last.body.tools) };
	};
	const bare = await prefixIn("copilot");
	for (const name of features) {
		await prefixIn(name);
		expect.soft(await prefixIn("copilot"), name).toEqual(bare);
	}
	expect(new Set(box.model.last.users)).toEqual(new Set(["hi"]));
});

test("features that wait for a command add nothing but the tool that switches them", async () => {
	const box = await sandbox(only());
	const bare = await box.request();
	box.write(only("file-edit", "plan", "goal", "help", "autocompact", "log", "method", "voice", "author"));
	const { body } = await box.request();
	expect(body.messages).toEqual(bare.body.messages);
	expect(body.tools.filter((tool) => tool.function.name !== "minor_mode")).toEqual(bare.body.tools);
});

test("explain counts a deferred tool only once it has been loaded", async () => {
	const box = await sandbox();
	const { pi, call } = toolsOf(box);
	const estimate = async () => JSON.parse(await pi.prompt("/po explain --json")).tokens.total;
	await pi.prompt("hi");
	const [before, estimated] = [box.model.last, await estimate()];
	await call("tool_search", { query: "calendar" });
	expect([before, box.model.last].map(({ tools }) => tools.includes("calendar"))).toEqual([false, true]);
	expect(estimated / size(before)).toBeCloseTo(1, 1);
	expect(((await estimate()) - estimated) / (size(box.model.last) - size(before))).toBeCloseTo(1, 1);
});
