import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { sandbox, tagOf, toolsOf } from "../support/index.ts";

test("a match can be edited with no read, but not the line beside it", async () => {
	const box = await sandbox({
		"src/a b.ts": "\ufeffneedle\r\nhay\r\nNeedle\r\n",
		".gitignore": "out\n",
		"out/x": "needle",
	});
	const { call } = toolsOf(box);
	const found = await call("grep", { pattern: "needle", path: "src", ignoreCase: true });
	expect(found).toMatch(/^\[src\/a b\.ts#\w{4}\]\n1\tneedle\n3\tNeedle$/);
	expect(await call("grep", { pattern: "needle" })).not.toContain("out/x");
	const edit = (from) =>
		call("edit", { path: "src/a b.ts", tag: tagOf(found), edits: [{ from, to: 3, content: "pin" }] });
	expect(await edit(2)).toContain("not shown lines 2-3");
	await edit(3);
	expect(box.read("src/a b.ts")).toBe("\ufeffneedle\r\nhay\r\npin\r\n");
});

test("grep keeps Pi's parameters and limits", async () => {
	const box = await sandbox({
		"a.txt": "a.c\nabc\nx\nabc\n--flag\n",
		"locked.md": "a.c\n",
		"wide.js": "q".repeat(10_000_000),
		"many.js": `${"z".repeat(400)}\n`.repeat(500),
	});
	chmodSync(box.path("locked.md"), 0o444);
	const { call } = toolsOf(box);
	expect(await call("grep", { pattern: "a.c", literal: true, glob: "./*.txt" })).toMatch(/\]\n1\ta\.c$/);
	expect(await call("grep", { pattern: "abc", context: 1, limit: 1, path: "a.txt" })).toMatch(
		/\n1\ta\.c\n2\tabc\n3\tx\n\n\[1 matches limit/,
	);
	expect(await call("grep", { pattern: "abc", limit: 2 })).not.toContain("limit");
	expect(await call("grep", { pattern: "--flag" })).toContain("5\t--flag");
	expect(await call("grep", { pattern: "a", glob: "*.md" })).toBe("locked.md:1: a.c");
	expect(await call("grep", { pattern: "z", limit: 500 })).toContain("50.0KB limit reached");
	expect(await call("grep", { pattern: "nothing" })).toBe("No matches found");
	expect(await call("grep", { pattern: "(" })).toContain("regex parse error");
	expect(await call("grep", { pattern: "a", path: "gone" })).toContain("ENOENT");

	const wide = await call("grep", { pattern: "q" });
	expect(wide.length).toBeLessThan(700);
	const edits = [{ from: 1, to: 1, content: "x" }];
	expect(await call("edit", { path: "wide.js", tag: tagOf(wide), edits })).toMatch(/^Nothing was written/);
});

test.each([[["--tools", "read,bash"]], [["--no-tools"]], [["--tools", "-grep"]]])("%j keeps grep off", async (args) => {
	expect((await (await sandbox()).request(args)).tools).not.toContain("grep");
});
