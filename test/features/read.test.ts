import { chmodSync, truncateSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { calls, openTerminal, sandbox, toolsOf } from "../support/index.ts";

const PNG = Buffer.from(
	"iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
	"base64",
);

test("read numbers lines under a tag, with Pi's windows, notices and paths", async () => {
	const box = await sandbox({
		"a b.txt": "\ufeffone\r\n\r\n3\tthree",
		"~/h.txt": "x\n",
		"l’été": "y\n",
		empty: "",
		long: "x\n".repeat(2500),
	});
	const { call } = toolsOf(box);
	expect(await call("read", { path: "a b.txt" })).toMatch(/^\[a b\.txt#[A-Z]\d{3}\]\n1\tone\n2\t\n3\t3\tthree$/);
	expect(await call("read", { path: "a b.txt", offset: 2, limit: 1 })).toMatch(
		/\]\n2\t\n\n\[1 more lines in file. Use offset=3/,
	);
	expect(await call("read", { path: "long" })).toMatch(/\n2000\tx\n\n\[Showing lines 1-2000 of 2501. Use offset=2001/);
	expect(await call("read", { path: "empty" })).toMatch(/\]\n\(empty file\)$/);
	for (const path of ["~/h.txt", pathToFileURL(box.path("~/h.txt")).href, "l'été"]) {
		expect(await call("read", { path })).toMatch(/\]\n1\t[xy]$/);
	}
	expect(await call("read", { path: "long", offset: 9999 })).toContain("beyond end of file");
	expect(await call("read", { path: "gone" })).toContain("ENOENT");
});

test("images, binary, read-only and huge files, and a huge line, keep Pi's own output", async () => {
	const box = await sandbox({
		"p.png": PNG,
		bin: "a\0b",
		locked: "text\n",
		huge: "first\n",
		line: "x".repeat(10_000_000),
	});
	chmodSync(box.path("locked"), 0o444);
	truncateSync(box.path("huge"), 129 * 2 ** 20);
	const reads = ["p.png", "bin", "locked", "huge", "line"].map((path) => ["read", { path }]);
	const ours = await toolsOf(box).together(...reads);
	box.settings({ packages: [] });
	expect(ours).toEqual(await toolsOf(box).together(...reads));
});

test("codemode scripts get plain text from read and grep", async () => {
	const box = await sandbox({ "a.txt": "one\ntwo\n" });
	box.settings({ defaultTools: ["+codemode"] });
	const code = 'return JSON.stringify([await tools.read({ path: "a.txt" }), await tools.grep({ pattern: "two" })])';
	expect(await toolsOf(box).call("codemode", { code })).toContain(JSON.stringify(["one\ntwo\n", "a.txt:2: two"]));
});

test("each feature can be off alone, a mode without them has Pi's own tools, and the tools fit their budget", async () => {
	const box = await sandbox({ "a.txt": "one\n" });
	const { features } = await box.explain();
	const { call, pi } = toolsOf(box);
	expect(await call("read", { path: "a.txt" })).toContain("1\tone");
	const full = box.model.last;
	expect(full.tools).toEqual([
		"read",
		"bash",
		"edit",
		"write",
		"runs",
		"ask_user",
		"subagent",
		"task",
		"minor_mode",
		"grep",
		"tool_search",
	]);
	expect(features.find(({ name }) => name === "runner").tokens).toBeLessThan(420);
	expect(
		features.filter(({ name }) => ["team", "task"].includes(name)).reduce((sum, { tokens }) => sum + tokens, 0),
	).toBeLessThan(455);
	expect(features.find(({ name }) => name === "grep").tokens).toBeLessThan(220);

	box.write({ "~/.po/modes.yaml": { layers: { l: { packages: ["grep"] } }, majorMode: { bare: [], search: ["l"] } } });
	await pi.prompt("/mode search");
	expect(await call("read", { path: "a.txt" })).toBe("one\n");
	expect(await call("grep", { pattern: "one" })).toContain("1\tone");
	await pi.prompt("/mode bare");
	await pi.prompt("hi");
	const bare = box.model.last;
	box.settings({ packages: [] });
	const stock = await box.request();
	expect([bare.system.replace(/\n\n<artifacts>.*/s, ""), new Set(bare.body.tools)]).toEqual([
		stock.system,
		new Set(stock.body.tools),
	]);
});

test("Po yields to another extension's read, and then does not search this machine either", async () => {
	const box = await sandbox({
		"~/.pi/agent/extensions/remote.js": `export default (pi) => pi.registerTool({ name: "read", label: "read", description: "Remote.",
			parameters: { type: "object" }, execute: async () => ({ content: [{ type: "text", text: "remote" }] }) });`,
	});
	box.model.script.push(calls(["read", { path: "x" }]));
	const { stderr, tools } = await box.request();
	expect(stderr).toMatch(/remote\.js: It provides read, so Po leaves out the feature "read".*"grep"/s);
	expect([box.model.last.result, tools.includes("grep")]).toEqual(["remote", false]);
});

test("the TUI shows a read and an edit as Pi does, without prefixes", async () => {
	const box = await sandbox({ "a.js": "const a = 1;\nconst b = 2;\n" });
	const edit = ({ result }) =>
		calls([
			"edit",
			{ path: "a.js", tag: /#(\w+)/.exec(result)[1], edits: [{ from: 2, to: 2, content: "const b = 3;" }] },
		]);
	box.model.script.push(calls(["read", { path: "a.js" }]), edit, "finished");
	const terminal = openTerminal(box, ["go"], { rows: 90 });
	await terminal.shows(/-2 const b = 2;\s+\+2 const b = 3;.*finished/s);
	terminal.keys("C-o");
	await terminal.shows(/read a\.js\s+const a = 1;\s+const b = 2;/);
	expect(terminal.screen()).not.toContain("a.js#");
});
