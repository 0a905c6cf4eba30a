import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { calls, sandbox, skill } from "../support/index.ts";
import { heard, run } from "./team/support.ts";

const hubs = (box) => heard(box).match(/<skill name="method"/g)?.length ?? 0;
const propose = (name, ...models) => calls(["method_categories", { categories: [{ name, models }] }]);

test("the method reminds on every run, supplies the hub only when it is missing, and leaves children alone", async () => {
	const box = await sandbox();
	box.settings({ compaction: { keepRecentTokens: 1 } });
	const pi = box.rpc();
	await pi.prompt("hi");
	expect(JSON.stringify(box.model.last.body)).not.toMatch(/method|playbook/);
	expect(await pi.prompt("/skill:method")).toContain("/domains +method");
	await pi.prompt("/method fix the bug");
	await expect.poll(() => hubs(box)).toBe(1);
	await expect.poll(async () => (await pi.send({ type: "get_state" })).isStreaming).toBe(false);
	await pi.prompt("again");
	expect(hubs(box)).toBe(1);
	expect(box.model.last.system).toContain("<method-mode>");
	await pi.send({ type: "compact" });
	await pi.close();

	const child = box.model.track("Help");
	box.model.script.push(run({ task: "Help" }));
	await box.request(["--continue"]);
	expect(hubs(box)).toBe(1);
	expect(JSON.stringify(child.requests[0].body)).not.toMatch(/method|playbook/);
	const next = box.rpc(["--continue"]);
	expect(await next.prompt("/method status")).toMatch(/is on, saved with the session.\nIts hub is the skill method/);
	await next.prompt("/method off");
	await next.prompt("hi");
	expect(box.model.last.system).not.toContain("<method-mode>");
});

test("it refuses a hub that is filtered out, and takes any selected skill as one", async () => {
	const box = await sandbox({
		"~/.po/domains.yaml": { domains: { default: { sharedSkills: true, plugins: [{ name: "method", skills: [] }] } } },
		"~/.pi/agent/skills/mine/SKILL.md": skill("mine"),
	});
	expect(await box.pi(["-p", "/method on"])).toMatchObject({
		code: 1,
		stderr: expect.stringContaining("filtered out"),
	});
	box.write({ "~/.po/modes.yaml": { default: { packages: [{ name: "method", config: { hub: "mine" } }] } } });
	expect((await box.request([], {}, "/method go")).users.join()).toContain("Body of mine.");
});

test("setup writes only the change that the user approves, to a file that has not changed", async () => {
	const box = await sandbox();
	let answer = () => "No";
	const pi = box.rpc([], { answer: () => answer() });
	const setup = async (...replies) => {
		box.model.script.push(...replies);
		const settled = pi.next(({ type }) => type === "agent_settled");
		await pi.prompt("/method setup think harder in reviews");
		await settled;
		return box.model.last.results.slice(-replies.length).join("\n");
	};
	expect(await pi.prompt("/method setup")).toMatch(/team is on.*task:review +the default.*scripted\/thinker/s);
	expect(await setup(propose("review", "x/y"), propose("review", "scripted/thinker"))).toMatch(
		/Unknown model.*declined/s,
	);
	expect(existsSync(box.path("~/.po/modes.yaml"))).toBe(false);

	answer = () => "Yes";
	expect(await setup(propose("review", "scripted/thinker"))).toContain("Saved");
	expect(pi.ui("select").at(-1).title).toMatch(/^\+ +review: \[scripted\/thinker\]/m);
	expect(box.read("~/.po/modes.yaml")).toContain("# subagents, each with a toolbox of its own");
	expect(await pi.prompt("/method setup")).toMatch(/task:review +scripted\/thinker/);
	await pi.prompt("hi");
	expect(box.model.last.tools).not.toContain("method_categories");

	const edited = `${box.read("~/.po/modes.yaml")}# mine\n`;
	answer = () => box.write({ "~/.po/modes.yaml": edited }) ?? "Yes";
	expect(await setup(propose("write", "scripted/m"))).toContain("has changed meanwhile");
	expect(box.read("~/.po/modes.yaml")).toBe(edited);
});

test("setup leaves the rest of a file as it was typed, and keeps a model's thinking level", async () => {
	const text = (models) =>
		`\uFEFFdefault:\r\n    packages:\r\n        - method      # mine\r\n        - name: team\r\n          config:\r\n            categories:\r\n              write: [${models}] # prose\r\n\r\n        - read\r\n`;
	const box = await sandbox({ "~/.po/modes.yaml": text("{model: scripted/thinker, thinking: high}") });
	box.model.script.push(propose("write", "scripted/thinker", "scripted/m"));
	await box.rpc([], { answer: () => "Yes" }).prompt("/method setup add a fallback");
	await expect.poll(() => box.model.last?.result).toContain("Saved");
	expect(box.read("~/.po/modes.yaml")).toBe(text("{model: scripted/thinker, thinking: high}, scripted/m"));
});
