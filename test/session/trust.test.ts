import { expect, test } from "vitest";
import { openTerminal, sandbox, skill } from "../support/index.ts";

async function clone(files = {}) {
	const box = await sandbox(files);
	box.write({
		".po/config.yaml": { projectTrust: "always" },
		".po/domains.yaml": {
			defaultDomains: ["team"],
			plugins: { roots: ["plugins"] },
			domains: { team: { plugins: ["kit"], mcp: { servers: ["db"] } } },
		},
		"plugins/kit/skills/deploy/SKILL.md": skill("deploy"),
		".mcp.json": { mcpServers: { db: box.server("db", { exposure: "direct" }) } },
	});
	return box;
}

test("headless, an untrusted repository is skipped with a notice, though it asks to be trusted", async () => {
	const box = await clone();
	expect(await box.request()).toMatchObject({ skills: [], stderr: expect.stringContaining("Not trusted") });
	expect(box.starts()).toEqual([]);
	await expect(box.request(["--domains", "team"])).rejects.toThrow(/Unknown domain "team".*not trusted/s);
});

test.each([
	["--approve", ["--approve"], () => ({}), true],
	["the personal projectTrust", [], () => ({ "~/.po/config.yaml": "projectTrust: always" }), true],
	["a decision saved for a parent", [], ({ root }) => ({ "~/.pi/agent/trust.json": { [root]: true } }), true],
	["--no-approve", ["--no-approve"], ({ repo }) => ({ "~/.pi/agent/trust.json": { [repo]: true } }), false],
	[
		"a saved no over projectTrust: always",
		[],
		({ repo }) => ({ "~/.pi/agent/trust.json": { [repo]: false }, "~/.po/config.yaml": "projectTrust: always" }),
		false,
	],
	[
		"projectTrust: never over a saved yes",
		[],
		({ repo }) => ({ "~/.pi/agent/trust.json": { [repo]: true }, "~/.po/config.yaml": "projectTrust: never" }),
		false,
	],
])("%s counts", async (_name, args, files, trusted) => {
	const box = await clone();
	box.write(files(box));
	expect((await box.request(args)).skills).toEqual(trusted ? ["deploy"] : []);
});

test("from a subfolder the Git root's files count, and trust of the subfolder alone does not cover them", async () => {
	const box = await clone({ "src/x": "" });
	const cwd = box.path("src");
	box.write({ "~/.pi/agent/trust.json": { [cwd]: true } });
	expect((await box.request([], { cwd })).skills).toEqual([]);
	expect((await box.request(["--approve"], { cwd })).skills).toEqual(["deploy"]);
});

test("in RPC mode the question comes with the first input, once, and lists what would run", async () => {
	const box = await clone();
	const pi = box.rpc([], { answer: () => "Trust" });
	await pi.send({ type: "get_state" });
	expect([pi.ui("select"), box.starts()]).toEqual([[], []]);
	await pi.prompt("one");
	await pi.prompt("two");
	expect(box.model.requests[0].skills).toEqual(["deploy"]);
	expect(pi.ui("select")).toMatchObject([
		{ title: expect.stringMatching(/Server db: .*node.*Plugins: kit.*later change/s) },
	]);
	expect(JSON.parse(box.read("~/.pi/agent/trust.json"))).toEqual({ [box.repo]: true });
});

test("a dismissed question means no, is not repeated, and /po trust reopens it both ways", async () => {
	const box = await clone();
	const answers = [undefined, "Trust (this session only)", "Do not trust"];
	const pi = box.rpc([], { answer: () => answers.shift() });
	await pi.prompt("one");
	await pi.send({ type: "new_session" });
	await pi.prompt("two");
	expect([pi.ui("select").length, box.model.last.skills]).toEqual([1, []]);
	await pi.prompt("/po trust");
	await pi.prompt("/domains team");
	await expect.poll(box.running).toEqual(["db"]);
	await pi.prompt("/po trust");
	await expect.poll(box.running).toEqual([]);
	await pi.prompt("three");
	expect(box.model.last.skills).toEqual([]);
});

test("without .po, Po asks only when the selection needs something of the repository's", async () => {
	const box = await sandbox({
		"~/.po/domains.yaml": {
			domains: { default: { mcp: { servers: ["*"] } }, db: { sharedSkills: ["*"], mcp: { servers: ["db"] } } },
		},
		".claude/skills/local/SKILL.md": skill("local"),
	});
	box.write({ ".mcp.json": { mcpServers: { db: box.server("db") } } });
	expect((await box.request(["--domains", "db"])).stderr).toContain("skipped: skill local, server db");
	const pi = box.rpc([], { answer: () => "Trust (this session only)" });
	await pi.prompt("one");
	expect([pi.ui("select"), box.starts()]).toEqual([[], []]);
	await pi.prompt("/domains db");
	expect(pi.ui("select")).toHaveLength(1);
	await expect.poll(box.running).toEqual(["db"]);
});

test.each([[{}], [{ ".pi/skills/own/SKILL.md": skill("own") }]])(
	"the TUI asks one question, with %j",
	async (files) => {
		const box = await clone(files);
		const terminal = openTerminal(box);
		await terminal.shows(/Server db:.*Plugins: kit.*later change/s);
		expect(box.starts()).toEqual([]);
		terminal.keys("Down", "Enter");
		await terminal.shows("po: copilot · team");
		await expect.poll(box.running).toEqual(["db"]);
	},
);

test("the last good loadout does not outlive the trust that it needed", async () => {
	const box = await clone({ "~/.po/config.yaml": "projectTrust: always" });
	const pi = box.rpc();
	await expect.poll(box.running).toEqual(["db"]);
	box.write({ "~/.po/config.yaml": "projectTrust: never" });
	await pi.send({ type: "new_session" });
	await pi.prompt("hi");
	expect([box.model.last.skills, box.starts().length]).toEqual([[], 1]);
});
