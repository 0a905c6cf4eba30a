import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { calls, FILESYSTEM_SERVER, sandbox, skill, twoDomains } from "../support/index.ts";

const TREE = `export default (pi) => {
	pi.registerCommand("goto", { handler: (id, ctx) => ctx.navigateTree(id) });
	pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });
};`;

async function skillsNow(box, pi) {
	await pi.prompt("hi");
	return box.model.last.skills;
}

test("a switch starts and stops servers, leaves unchanged ones running, and changes no file", async () => {
	const box = await twoDomains();
	const checksums = () => execFileSync("sh", ["-c", "find . -type f | sort | xargs cksum"], { cwd: box.home });
	const pi = box.rpc(["--domains", "a", "--no-session"]);
	await expect.poll(box.running).toEqual(["sa"]);
	const before = String(checksums());
	await pi.prompt("/domains +b +default");
	await expect.poll(box.running).toEqual(["own", "sa", "sb"]);
	await pi.prompt("/domains -a,-default");
	await expect.poll(box.running).toEqual(["sb"]);
	expect(box.starts()).toHaveLength(3);
	expect(await skillsNow(box, pi)).toEqual(["berry"]);
	expect(pi.status()).toBe("po: copilot · b");
	expect(String(checksums())).toBe(before);
});

test("/domains starts and stops the real filesystem server, whose direct tools are in the very next request", async () => {
	const box = await sandbox({ "note.txt": "from disk" });
	box.write({
		"~/.po/domains.yaml": {
			plugins: { roots: ["plugins"] },
			domains: { files: { plugins: ["files"], mcp: { servers: ["filesystem"], exposure: { "*": "direct" } } } },
		},
		"~/.po/plugins/files/.mcp.json": {
			filesystem: { command: process.execPath, args: [FILESYSTEM_SERVER, "${CLAUDE_PROJECT_DIR}"] },
		},
	});
	const isRunning = () => String(execFileSync("ps", ["-ww", "-eo", "args"])).includes(`index.js ${box.repo}`);
	const pi = box.rpc();
	await pi.prompt("hi");
	const bare = box.model.last;
	expect(isRunning()).toBe(false);
	await pi.prompt("/domains files");
	box.model.script.push(calls(["mcp__filesystem__read_text_file", { path: box.path("note.txt") }]));
	await pi.prompt("read it");
	expect(box.model.last.result).toContain("from disk");
	expect(isRunning()).toBe(true);
	await pi.prompt("/domains none");
	await expect.poll(isRunning).toBe(false);
	await pi.prompt("hi");
	expect(box.model.last.body.tools).toEqual(bare.body.tools);
});

test("switching back gives the request of a fresh start, without codemode", async () => {
	const box = await twoDomains();
	const fresh = await box.request(["--no-domains"]);
	await box.pi(["--domains", "a", "-p", "one", "/domains none", "two"]);
	expect(box.model.requests[1].tools).toContain("codemode");
	expect(box.model.last.system).toBe(fresh.system);
	// Pi moves a tool to the end whenever its description changes, as codemode's coming and going makes it.
	expect(new Set(box.model.last.body.tools)).toEqual(new Set(fresh.body.tools));
});

test("codemode stays if the user's settings ask for it", async () => {
	const box = await twoDomains();
	box.settings({ defaultTools: ["+codemode"] });
	await box.pi(["--domains", "a", "-p", "/domains none", "hi"]);
	expect(box.model.last.tools).toContain("codemode");
});

test("a switch only appends to the conversation of a model that takes system messages in it", async () => {
	const box = await twoDomains({ compat: { supportsMidConvoSystemMessages: true } });
	await box.pi(["--domains", "a", "-p", "one", "/domains b", "two"]);
	const [before, after] = box.model.requests.map(({ body }) => body.messages);
	expect(JSON.stringify(after.slice(0, before.length))).toBe(JSON.stringify(before));
	expect(JSON.stringify(after.slice(before.length))).toContain("berry");
});

test("a switch with one bad name changes nothing, and none touches another session", async () => {
	const box = await twoDomains();
	const [pi, other] = [box.rpc(["--domains", "a"]), box.rpc(["--domains", "a"])];
	expect(await pi.prompt("/domains b,nope")).toContain('Unknown domain "nope"');
	expect(await skillsNow(box, pi)).toEqual(["apple"]);
	await pi.prompt("/domains b");
	expect(await skillsNow(box, other)).toEqual(["apple"]);
	await expect.poll(box.running).toEqual(["sa", "sb"]);
});

test("a switch waits for the running turn", async () => {
	const box = await twoDomains();
	const release = Promise.withResolvers();
	const whoami = calls(["codemode", { code: "return await tools.mcp__sa__whoami({})" }]);
	box.model.script.push(() => release.promise.then(() => whoami));
	const pi = box.rpc(["--domains", "a"]);
	const turn = pi.prompt("slow");
	await expect.poll(() => box.model.requests).toHaveLength(1);
	const waiting = pi.next((event) => event.message?.includes?.("when this turn ends"));
	const switched = pi.prompt("/domains b");
	await waiting;
	release.resolve();
	await Promise.all([turn, switched]);
	expect(box.model.last).toMatchObject({ skills: ["apple"], result: expect.stringContaining("I am sa") });
	expect(await skillsNow(box, pi)).toEqual(["berry"]);
});

test("the selection follows /tree, fork and resume, and outlives the flags on reload and /new", async () => {
	const box = await twoDomains();
	box.write({ "~/.pi/agent/extensions/tree.js": TREE });
	const pi = box.rpc(["--domains", "a"]);
	for (const message of ["one", "/domains b", "two"]) await pi.prompt(message);
	const { sessionFile } = await pi.send({ type: "get_state" });
	const [one, two] = (await pi.send({ type: "get_fork_messages" })).messages.map(({ entryId }) => entryId);

	await pi.prompt("/again");
	expect(await skillsNow(box, pi)).toEqual(["berry"]);
	await pi.prompt(`/goto ${one}`);
	expect(await skillsNow(box, pi)).toEqual(["apple"]);
	await expect.poll(box.running).toEqual(["sa"]);
	await pi.send({ type: "fork", entryId: two });
	expect(await skillsNow(box, pi)).toEqual(["berry"]);
	await pi.prompt("/domains default");
	await pi.send({ type: "new_session" });
	await pi.send({ type: "new_session" });
	expect(await skillsNow(box, pi)).toEqual(["native"]);
	await pi.send({ type: "switch_session", sessionPath: sessionFile });
	expect(await skillsNow(box, pi)).toEqual(["apple"]);
	await expect.poll(box.running).toEqual(["sa"]);
});

test("with a UI, a file that breaks keeps the last good loadout, and one broken from the start gives none", async () => {
	const box = await twoDomains();
	const good = box.read("~/.po/domains.yaml");
	box.write({ "~/.pi/agent/extensions/tree.js": TREE });
	const pi = box.rpc(["--domains", "a"]);
	await pi.prompt("one");
	box.write({ "~/.po/domains.yaml": "domain: {}\n" });
	expect(await pi.prompt("/again")).toContain('Did you mean "domains"');
	expect(await skillsNow(box, pi)).toEqual(["apple"]);

	const late = box.rpc(["--domains", "b"]);
	expect(await skillsNow(box, late)).toEqual([]);
	expect(late.status()).toContain("error");
	box.write({ "~/.po/domains.yaml": good });
	await late.prompt("/again");
	expect(await skillsNow(box, late)).toEqual(["berry"]);
});

test("with no configuration, /domains none stops Pi's own server, and so does resuming that session", async () => {
	const box = await sandbox();
	box.write({ "~/.pi/agent/mcp.json": { mcpServers: { own: box.server("own") } } });
	const pi = box.rpc();
	await pi.prompt("one");
	await expect.poll(box.running).toEqual(["own"]);
	await pi.prompt("/domains none");
	await expect.poll(box.running).toEqual([]);
	await pi.prompt("two");
	await pi.close();
	expect((await box.request(["-c"])).tools).not.toContain("codemode");
	expect(box.starts()).toHaveLength(1);
});

test("/po host-mcp writes Pi's setting only after a yes, which ends Pi's warning", async () => {
	const box = await twoDomains();
	const answers = [false, true];
	const pi = box.rpc([], { answer: () => answers.shift() });
	await pi.prompt("/po host-mcp");
	expect(pi.ui("notify")[0].message).toContain("/po host-mcp");
	expect(box.read("~/.pi/agent/settings.json")).not.toContain("builtin");
	await pi.prompt("/po host-mcp");
	expect(JSON.parse(box.read("~/.pi/agent/settings.json")).extensions).toEqual(["-builtin:mcp"]);
	expect(await box.request()).toMatchObject({ stderr: "", system: expect.stringContaining("mcp__own") });
	expect((await box.explain()).mcp).toMatchObject([{ name: "own" }]);
});

test("a switch sees edits to the files, and with no argument asks or lists", async () => {
	const box = await twoDomains();
	const pi = box.rpc([], { answer: ({ method }) => (method === "select" ? "minimal" : "a") });
	await pi.prompt("/mode");
	box.write({ "~/.po/plugins/alpha/skills/apricot/SKILL.md": skill("apricot") });
	await pi.prompt("/domains");
	expect(pi.status()).toBe("po: minimal · a");
	expect(await skillsNow(box, pi)).toEqual(["apple", "apricot"]);
	expect((await box.pi(["-p", "/domains"])).stdout).toMatch(
		/^ {2}a {2}The first domain. · 2 skills · 1 server · \d+ tokens$/m,
	);
});

test("a stored selection of version 1 opens, and a later version is refused by name", async () => {
	const box = await twoDomains();
	const session = (version) =>
		[
			{ type: "session", version: 3, id: "s", timestamp: "2027-01-01T00:00:00Z", cwd: box.repo },
			{
				type: "custom",
				id: "e1",
				parentId: null,
				timestamp: "2027-01-01T00:00:00Z",
				customType: "po-selection",
				data: { version, majorMode: "minimal", domains: ["b"], profile: null },
			},
		]
			.map((entry) => `${JSON.stringify(entry)}\n`)
			.join("");
	box.write({ "old.jsonl": session(1), "new.jsonl": session(2) });
	expect((await box.request(["--session", "./old.jsonl"])).skills).toEqual(["berry"]);
	await expect(box.request(["--session", "./new.jsonl"])).rejects.toThrow("version 2, not 1. Update Po.");
});

test("after an error, a switch starts from what was asked for, and never from the default domains", async () => {
	const box = await twoDomains();
	const rejected = box.rpc(["--no-domains", "hello"]);
	await rejected.prompt("/mode minimal");
	expect(rejected.status()).toBe("po: minimal · no domains");

	box.write({ "~/.po/modes.yaml": "broken: 1" });
	const broken = box.rpc(["--domains", "a"]);
	await broken.send({ type: "get_state" });
	box.write({ "~/.po/modes.yaml": "" });
	await broken.prompt("/domains +b");
	expect(broken.status()).toBe("po: copilot · a, b");
});

test("a switch starts a server that was added to Pi's file meanwhile, and keeps one that two plugins share", async () => {
	const box = await twoDomains();
	box.write({ "~/.pi/agent/mcp.json": {}, "~/.po/plugins/alpha/.mcp.json": { sb: box.server("sb") } });
	const pi = box.rpc(["--domains", "b"]);
	await expect.poll(box.running).toEqual(["sb"]);
	await pi.prompt("/domains +a");
	await pi.prompt("hi");
	expect(box.starts()).toHaveLength(1);
	box.write({ "~/.pi/agent/mcp.json": { mcpServers: { late: box.server("late") } } });
	await pi.prompt("/domains default");
	await expect.poll(box.running).toEqual(["late"]);
});
