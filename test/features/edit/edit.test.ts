import { chmodSync, linkSync, lstatSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { tagFor } from "../../../extensions/session/files/hashline.ts";
import { digestOf } from "../../../extensions/session/files/snapshots.ts";
import { PI, sandbox, tagOf, toolsOf } from "../../support/index.ts";
import { rpcClient } from "../../support/rpc.ts";

const bytes = (text) => Buffer.from(text, "latin1");
const BASE = "a\nb\nc\nd\ne\nf\ng\n";
const MIDDLE = [{ from: 3, to: 5, content: "X\nY" }];

/** Two contents whose short tags would be equal. */
function collision() {
	const seen = new Map();
	for (let n = 0; ; n++) {
		const text = BASE.replace("d", `d${n}`);
		const tag = tagFor(digestOf(bytes(text)));
		if (seen.has(tag)) return [seen.get(tag), text];
		seen.set(tag, text);
	}
}

test("twelve ordinary cases end in the right bytes or an untouched file", async () => {
	const box = await sandbox();
	const { call, tag } = toolsOf(box);
	// The file as read, the file when edited, and the result, or nothing for a refusal.
	const cases = {
		"shifted lines": [BASE, `0\n1\n${BASE}`, "0\n1\na\nb\nX\nY\nf\ng\n"],
		"a distant change": [BASE, BASE.replace("g", "G"), "a\nb\nX\nY\nf\nG\n"],
		"a changed end line": [BASE, BASE.replace("e", "E")],
		"a changed inner line": [BASE, BASE.replace("d", "D")],
		"a re-indented end line": [BASE, BASE.replace("e", "  e")],
		CRLF: [BASE.replaceAll("\n", "\r\n"), undefined, "a\r\nb\r\nX\r\nY\r\nf\r\ng\r\n"],
		"no final newline": ["a\nb\nc\nd\ne", undefined, "a\nb\nX\nY"],
		BOM: [`\xef\xbb\xbf${BASE}`, undefined, "\xef\xbb\xbfa\nb\nX\nY\nf\ng\n"],
		"mixed endings": ["a\nb\r\nc\r\nd\r\ne\r\nf\ng\r\n", undefined, "a\nb\r\nX\r\nY\r\nf\ng\r\n"],
		"a Latin-1 byte": [BASE.replace("a", "\xe9"), undefined, "\xe9\nb\nX\nY\nf\ng\n"],
		"a duplicate block": [BASE, BASE.replace("c\nd\ne\n", "c\nd\ne\nc\nd\ne\n")],
		"a tag collision": collision(),
	};
	for (const [path, [read, edited = read, expected]] of Object.entries(cases)) {
		box.write({ [path]: bytes(read) });
		const first = await tag(path);
		box.write({ [path]: bytes(edited) });
		const result = await call("edit", { path, tag: first, edits: MIDDLE });
		expect(box.read(path, "latin1"), path).toBe(expected ?? edited);
		expect(tagOf(result), path).not.toBe(first);
	}
});

test("a refusal shows the lines at their new place, and the retry needs no read", async () => {
	const box = await sandbox({ f: BASE });
	const { call, tag } = toolsOf(box);
	const first = await tag("f");
	box.write({ f: "new\n".repeat(50) + BASE.replace("d", "D") });
	const refusal = await call("edit", { path: "f", tag: first, edits: MIDDLE });
	expect(refusal).toMatch(/^Nothing was written.*\n53\tc\n54\tD\n55\te\n/s);
	const result = await call("edit", { path: "f", tag: tagOf(refusal), edits: [{ from: 53, to: 55, content: "X" }] });
	expect(result).toMatch(/^\[f#\w+\]\nWrote 53-53; later lines -2\.$/);
	await call("edit", { path: "f", tag: tagOf(result), edits: [{ from: 53, to: 54, content: "Z" }] });
	expect(box.read("f")).toBe(`${"new\n".repeat(50)}a\nb\nZ\ng\n`);
});

test("parallel disjoint edits from one read all land, even among equal lines, and an overlapping one fails", async () => {
	const box = await sandbox({ f: "x\n".repeat(6) });
	const { together, tag } = toolsOf(box);
	const first = await tag("f");
	const edits = [
		{ after: 0, content: "x\nx" },
		{ from: 2, to: 3, content: "B" },
		{ from: 4, to: 4, content: "C" },
		{ from: 3, to: 3, content: "no" },
		{ after: 6, content: "end" },
	];
	const results = await together(...edits.map((edit) => ["edit", { path: "f", tag: first, edits: [edit] }]));
	expect(box.read("f")).toBe("x\nx\nx\nB\nC\nx\nx\nend\n");
	expect(results[3]).toContain("another edit");
});

test("a bad call names its fault and writes nothing", async () => {
	const box = await sandbox({ f: `${BASE}a\n`, latin: bytes("caf\xe9 x\n"), bin: "a\0", locked: "a" });
	chmodSync(box.path("locked"), 0o444);
	const { call, tag } = toolsOf(box);
	const first = await tag("f", { limit: 3 });
	const good = { from: 1, to: 1, content: "A" };
	for (const [edit, message] of [
		[{ from: 1, to: 2, content: "" }, "overlap"],
		[{ oldText: "a\nb", newText: "" }, "overlap"],
		[{ from: 7, to: 7, content: "" }, "not shown"],
		[{ after: 99, content: "x" }, "The file has 8 lines"],
		[{ from: 3, to: 2, content: "" }, "1 <= from <= to"],
		[{ from: 3, to: 3 }, "needs content"],
		[{ from: 2, end: 3, content: "x" }, 'has "end"'],
		[{ from: 2.5, content: "x" }, "whole number"],
		[{ oldText: "b", newText: "2\tall new" }, "number and tab"],
		[{ from: 2, to: 3, content: "2\tnew\n3\tnew too\nadded" }, "number and tab"],
		[{ oldText: "a", newText: "" }, "more than once (lines 1 and 8)"],
		[{ oldText: "zebra", newText: "" }, "not in the file"],
		[{ from: 2, to: 3, content: "2\tb\n3\tchanged" }, "number and tab"],
		[{ from: 2, to: 2, content: "2\tall new" }, "number and tab"],
	]) {
		expect(await call("edit", { path: "f", tag: first, edits: [good, edit] })).toContain(message);
	}
	expect(await call("edit", { path: "f", edits: [good] })).toContain("need a tag");
	expect(await call("edit", { path: "f", tag: "ZZZZ", edits: [good] })).toContain("not a tag of this file");
	expect(box.read("f")).toBe(`${BASE}a\n`);

	const edits = [{ from: 1, to: 1, content: "caf\ufffd y" }];
	expect(await call("edit", { path: "latin", tag: await tag("latin"), edits })).toContain("not UTF-8");
	await call("edit", { path: "latin", edits: [{ oldText: "x", newText: "y" }] });
	expect(box.read("latin", "latin1")).toBe("caf\xe9 y\n");
	expect(await call("edit", { path: "bin", edits: [{ oldText: "a", newText: "b" }] })).toContain("binary");
	expect(await call("edit", { path: "locked", edits: [{ oldText: "a", newText: "b" }] })).toContain("read-only");
});

test("slips whose meaning is certain are forgiven", async () => {
	const box = await sandbox({ f: "a \r\nb\r\n" });
	const { call, tag } = toolsOf(box);
	const first = await tag("f");
	for (const args of [
		{ path: "f", tag: `#${first.toLowerCase()}`, edits: JSON.stringify([{ from: "1", to: 2, content: "X\n" }]) },
		{ path: `f#${first}`, from: 1, to: 2, content: ["X"] },
		{ file_path: "f", tag: `[f#${first}]`, edits: { from: 1, to: 2, after: 0, oldText: "", newText: "X" } },
		{ path: "f", old_string: "a\nb", new_string: "X" },
	]) {
		await call("edit", args);
		expect(box.read("f"), JSON.stringify(args)).toBe("X\r\n");
		box.write({ f: "a \r\nb\r\n" });
	}
});

test("write refuses pasted prefixes, real numbered data passes, and a doubled line is pointed out", async () => {
	const box = await sandbox({ f: BASE, "ids.txt": "1\tAda\n2\tBo\n" });
	const { call, tag } = toolsOf(box);
	const shown = await call("read", { path: "f" });
	const lines = shown.slice(shown.indexOf("\n") + 1);
	for (const args of [
		{ path: "f", content: shown },
		{ path: "f", content: lines },
		{ path: "copy", content: lines },
	]) {
		expect(await call("write", args)).toContain("number and tab");
	}
	await call("write", { path: "new.txt", content: "1\tone\n2\ttwo\n12:30 lunch\n" });
	await call("edit", {
		path: "ids.txt",
		tag: await tag("ids.txt"),
		edits: [{ from: 2, to: 2, content: "2\tBob\n3\tCy" }],
	});
	expect(["new.txt", "ids.txt"].map((name) => box.read(name))).toEqual([
		"1\tone\n2\ttwo\n12:30 lunch\n",
		"1\tAda\n2\tBob\n3\tCy\n",
	]);

	const result = await call("edit", { path: "f", tag: tagOf(shown), edits: [{ from: 3, to: 3, content: "C\nd" }] });
	expect(result).toContain("Check: line 5 repeats line 4.");
	expect(box.read("f")).toBe("a\nb\nC\nd\nd\ne\nf\ng\n");
});

test("mode, symlinks and hard links survive", async () => {
	const box = await sandbox({ script: "a\n", first: "a long line\n" });
	chmodSync(box.path("script"), 0o751);
	symlinkSync("script", box.path("link"));
	linkSync(box.path("first"), box.path("second"));
	const { call } = toolsOf(box);
	await call("edit", { path: "link", edits: [{ oldText: "a", newText: "b" }] });
	await call("edit", { path: "first", edits: [{ oldText: "a long line", newText: "b" }] });
	expect([box.read("script"), box.read("second")]).toEqual(["b\n", "b\n"]);
	expect([statSync(box.path("script")).mode & 0o777, lstatSync(box.path("link")).isSymbolicLink()]).toEqual([
		0o751,
		true,
	]);
});

test("a write that runs out of room leaves the old file whole", async () => {
	const old = `start\n${"x\n".repeat(100)}`;
	const box = await sandbox({ plain: old, linked: old });
	linkSync(box.path("linked"), box.path("other"));
	// Without a listener, passing the file size limit ends Pi.
	box.write({ "~/.pi/agent/extensions/stay.js": 'export default () => void process.on("SIGXFSZ", () => {});' });
	const limited = ["-c", 'ulimit -f 4000; exec "$@"', "sh", process.execPath, PI, "--mode", "rpc", "--no-session"];
	const { call } = toolsOf(box, rpcClient(box.start("sh", limited)));
	const newText = "y".repeat(5_000_000);
	for (const path of ["plain", "linked"]) {
		expect(await call("edit", { path, edits: [{ oldText: "start", newText }] })).toContain("EFBIG");
		expect(await call("write", { path, content: newText })).toContain("EFBIG");
		expect(box.read(path)).toBe(old);
	}
	expect(readdirSync(box.repo).sort()).toEqual([".git", "linked", "other", "plain"]);
});

test("after compaction and resume, an unchanged file's tag works, and a changed one's is refused", async () => {
	const box = await sandbox({ same: BASE, changed: `${BASE}h\n` });
	box.settings({ compaction: { keepRecentTokens: 1 } });
	const before = toolsOf(box);
	const tags = { same: await before.tag("same"), changed: await before.tag("changed") };
	await before.pi.prompt("more");
	await before.pi.send({ type: "compact" });
	await before.pi.close();
	box.write({ changed: `0\n${BASE}` });
	const { call } = toolsOf(box, box.rpc(["-c"]));
	for (const [path, tag] of Object.entries(tags)) await call("edit", { path, tag, edits: MIDDLE });
	expect([box.read("same"), box.read("changed")]).toEqual(["a\nb\nX\nY\nf\ng\n", `0\n${BASE}`]);
});

test("after an outside change, an edit stays with the lines that the model saw, or is refused", async () => {
	const box = await sandbox({
		py: "import os\ndef target():\n    pass\n",
		js: "import x;\nfunction isAdmin() {\n  return false;\n}\n",
		twice: "x\n}\n\ny\n}\n\nz\n}\n",
	});
	const { call, tag } = toolsOf(box);
	const tags = {
		py: tagOf(await call("grep", { pattern: "def target" })),
		js: await tag("js"),
		twice: await tag("twice"),
	};
	const edit = (path, one) => call("edit", { path, tag: tags[path], edits: [one] });
	await edit("twice", { from: 4, content: "Y" });
	box.write({
		py: "import os\ndef other():\n    return\ndef target():\n    pass\n",
		js: "import x;\nfunction shouldWipe(d) {\n  log(d);\n  return false;\n}\n",
		twice: `${box.read("twice")}more\n`,
	});
	await edit("py", { after: 1, content: "@admin" });
	await edit("twice", { from: 5, content: "};" });
	expect(box.read("py")).toContain("@admin\ndef target");
	expect(box.read("twice")).toBe("x\n}\n\nY\n};\n\nz\n}\nmore\n");
	expect(await edit("js", { from: 3, content: "  return true;" })).toContain("Nothing was written");
});

test("oldText leaves the endings and trailing spaces of the lines that only frame its change", async () => {
	const box = await sandbox({ f: "a  \r\nb\nc\nd  \r\n" });
	await toolsOf(box).call("edit", { path: "f", edits: [{ oldText: "a\nb\nc\nd\n", newText: "a\nb\nC\nd\n" }] });
	expect(box.read("f")).toBe("a  \r\nb\nC\nd  \r\n");
});
