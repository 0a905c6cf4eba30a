import { existsSync, readdirSync, statSync, truncateSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { VersionStore } from "../../../extensions/features/file-edit/store.ts";
import { calls, openTerminal, sandbox, toolsOf } from "../../support/index.ts";

const swap = (path, oldText, newText) => ["edit", { path, edits: [{ oldText, newText }] }];
const BASE = "a\nb\nc\nd\ne\n";

test("/edits lists by turn with diffs, and undoes an edit, a turn and a file, also after resume", async () => {
	const box = await sandbox({ f: BASE, g: Buffer.from("caf\xe9\r\n", "latin1") });
	const first = toolsOf(box);
	await first.together(swap("f", "a", "A\nA2"), swap("f", "b", "B"));
	await first.together(
		swap("f", "e", "E"),
		["write", { path: "g", content: "new" }],
		["write", { path: "dir/h", content: "h" }],
	);
	await first.pi.close();

	const pi = box.rpc(["-c"]);
	expect(await pi.prompt("/edits")).toMatch(
		/^Turn 1: go\n {2}1\. edit f\n {4}-1 a\n {4}\+1 A\n.*Turn 2.*5\. write dir\/h \(new\)/s,
	);
	await pi.prompt("/edits undo 1");
	expect(box.read("f")).toBe("a\nB\nc\nd\nE\n");
	await pi.prompt("/edits undo turn 2");
	expect([box.read("f"), box.read("g", "latin1"), existsSync(box.path("dir/h"))]).toEqual([
		"a\nB\nc\nd\ne\n",
		"caf\xe9\r\n",
		false,
	]);
	await pi.prompt("/edits undo file f");
	expect(box.read("f")).toBe(BASE);
	expect(await pi.prompt("/edits undo")).toContain("nothing left");
	await pi.prompt("hi");
	expect(JSON.stringify(box.model.last.body)).toContain("The user undid");
	expect(statSync(box.path("~/.po/timeline")).mode & 0o777).toBe(0o700);
});

test("undo keeps later changes elsewhere, and refuses, for all files, to overwrite one", async () => {
	const box = await sandbox({ f: BASE, g: BASE });
	const { together, pi } = toolsOf(box);
	await together(swap("f", "c", "C"), swap("g", "c", "C"), ["write", { path: "h", content: "h" }]);
	box.write({ f: "mine\na\nb\nC\nd\ne\n", g: "a\nb\nC mine\nd\ne\n", h: "mine" });
	expect(await pi.prompt("/edits undo turn")).toMatch(/Cannot undo 2 \(g\).*Nothing was undone/);
	expect(await pi.prompt("/edits undo 3")).toContain("changed since it was created");
	expect(box.read("f")).toContain("C");
	await pi.prompt("/edits undo 1");
	expect(["f", "g", "h"].map((name) => box.read(name))).toEqual([`mine\n${BASE}`, "a\nb\nC mine\nd\ne\n", "mine"]);
});

test("Pi's own edit is recorded too, and a store that cannot be written costs only the undo", async () => {
	const box = await sandbox({
		f: BASE,
		"~/.po/modes.yaml": { default: { packages: ["file-edit"] } },
		"~/.po/timeline": "",
	});
	const { together, pi } = toolsOf(box);
	expect(await together(swap("f", "c", "C"))).toEqual([expect.stringContaining("Successfully replaced")]);
	expect(pi.ui("notify")).toMatchObject([{ message: expect.stringContaining("cannot be saved for undo") }]);
	expect(await pi.prompt("/edits undo 1")).toContain("no longer stored");
});

test("the store drops what is too old or beyond its size, and serves nothing damaged", async () => {
	const box = await sandbox(Object.fromEntries(["old", "big", "new"].map((name) => [`timeline/v1/${name}`, name])));
	const age = (name, days) => utimesSync(box.path(`timeline/v1/${name}`), 0, Date.now() / 1000 - days * 86_400);
	truncateSync(box.path("timeline/v1/big"), 512 * 2 ** 20);
	age("big", 1);
	age("old", 31);
	const store = new VersionStore(box.repo);
	store.put({ digest: "put", content: Buffer.from("put") });
	await expect.poll(() => readdirSync(box.path("timeline/v1"))).toEqual(["new", "put"]);
	expect(store.get("new")).toBeUndefined();
});

test("in the TUI, /edits shows each diff and undoes after a yes", async () => {
	const box = await sandbox({ f: BASE });
	box.model.script.push(calls(swap("f", "a", "A"), swap("f", "e", "E")), "finished");
	const terminal = openTerminal(box, ["shout"], { rows: 24 });
	await terminal.shows("finished");
	terminal.submit("/edits");
	await terminal.shows(/Turn 1: shout.*→ 2\. edit f.*\+5 E.*undo:/s);
	terminal.keys("Up");
	await terminal.shows(/→ 1\. edit f.*\+1 A/s);
	terminal.keys("e");
	await terminal.shows("Undo?");
	terminal.keys("Enter");
	await expect.poll(() => box.read("f")).toBe("a\nb\nc\nd\nE\n");
});

test.each([
	["a\nb\nc", swap("f", "c", "c\nd")],
	["a\nb\nc", swap("f", "\nc", "")],
	["a\nb\nc", swap("f", "c", "c\n")],
	["a\r\nb\r\nc\r\n", swap("f", "c\n", "c")],
	["z\nw\na\nb\nc\n", ["write", { path: "f", content: "Z\nw\na\nb\nC\n" }]],
])("%j is exactly as it was after %j is undone before a later edit", async (text, change) => {
	const box = await sandbox({ f: text });
	const { together, pi } = toolsOf(box);
	await together(change);
	await together(swap("f", "a", "A"));
	await pi.prompt("/edits undo 1");
	expect(box.read("f")).toBe(text.replace("a", "A"));
});
