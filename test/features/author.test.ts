import { existsSync, symlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { PhotonImage } from "@silvia-odwyer/photon-node";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { TextDocument } from "../../extensions/session/viewer/document.ts";
import { anchorAt, listNotes, locate } from "../../extensions/session/viewer/place.ts";
import { calls, openTerminal, sandbox, toolsOf } from "../support/index.ts";

const GUIDE =
	"# Guide\n\nThe **quick** brown fox.\n漢字と emoji 🎉 here.\n\n- One [link](http://x)\n- \x1b[2J\x1b]0;pwned\x07 two\n\n| a | bb |\n|---|---|\n| ccc | d |\n\n```ts\nconst x = 1;\n```\n";
/** Each cell of the grid has a red of its column and a green of its row. */
const PICTURE = Buffer.from(
	new PhotonImage(
		Uint8Array.from(
			{ length: 160 * 80 * 4 },
			(_, i) => [Math.floor(((i >> 2) % 160) / 20) * 32, Math.floor((i >> 2) / 1600) * 32, 0, 255][i % 4],
		),
		160,
		80,
	).get_bytes(),
);

async function view(box, path, options, args = []) {
	const terminal = openTerminal(box, args, { rows: 24, ...options });
	await terminal.shows("po: copilot");
	const press = async (key, prompt, text) => {
		terminal.keys(key);
		await terminal.shows(prompt);
		terminal.submit(text);
	};
	terminal.submit(`/author ${path}`);
	await terminal.shows(/c note|is on/);
	return { ...terminal, press, note: (text) => press("c", /^ Note$/m, text).then(() => terminal.hides(/^ Note$/m)) };
}
const json = (text) => JSON.parse(text.split("\n")[0]);
const use = (catalog, name, input = {}) => [
	"use_author_tools",
	{ alias: catalog.alias, catalogToken: catalog.catalogToken, name, arguments: input },
];
/** Replies that describe a canvas, and then use it. */
const using = (alias, name, input) => [
	calls(["describe_author_tools", { alias }]),
	({ result }) => calls(use(json(result), name, input)),
];

test.each([
	[80, 24],
	[200, 60],
])(
	"at %ix%i notes on lines and phrases go as one request, and the canvas shows what then changed",
	async (columns, rows) => {
		const box = await sandbox({ "my guide.md": `\uFEFF${GUIDE.replaceAll("\n", "\r\n")}` });
		const terminal = await view(box, "my guide.md", { columns, rows });
		await terminal.shows(
			/1 {2}Guide\n.*3 {2}The quick brown fox\.\n +4 {2}漢字と emoji 🎉 here\..*• One link\n.*␛\[2J␛\]0;pwned␇ two.*│ a {3}│ bb │/s,
		);
		await terminal.press("/", "Search", "quick");
		terminal.keys("v", "Right");
		await terminal.note("Too plain");
		terminal.keys("Down", "v", "Down", "Down");
		await terminal.note("Shorten");
		box.model.script.push(calls(["edit", { path: "my guide.md", edits: [{ oldText: "brown", newText: "red" }] }]));
		await terminal.press("s", "Send the notes", "Please");
		await terminal.shows(/3\+ The quick red fox.*The agent: ok.*D changes/s);
		expect(box.model.requests[0].user).toContain(`${box.path("my guide.md")} (canvas my-guide)`);
		expect(box.model.requests[0].user).toContain(
			"Please\n\nNote 1 (line 3, columns 7-19): Too plain\n<quote>quick** brown</quote>\n\nNote 2 (lines 4-6): Shorten\n<quote>漢字と emoji 🎉 here.\n\n- One [link](http://x)</quote>",
		);
		terminal.keys("D");
		await terminal.shows(/- *3 The \*\*quick\*\* brown.*\+ *3 The \*\*quick\*\* red/s);
		terminal.keys("q", "l");
		await terminal.shows(/Requests: my guide.md.*Sent 2.*Too plain/s);
		terminal.keys("q");
		terminal.resize(30, 20);
		await terminal.shows(/3\+ The quick red fox\.\n.*漢字と emoji 🎉/);
	},
);

test("unsent notes stay with their tab across a restart, and follow their text or go stale", async () => {
	const box = await sandbox({
		"a.md": "First line of the text.\nSecond line of the text.\n",
		"b.ts": "const b = 1;\n",
	});
	const first = await view(box, "a.md");
	await first.note("On first");
	first.keys("Down");
	await first.note("On second");
	first.keys("q");
	await first.hides("c note");
	first.submit("/author b.ts");
	await first.shows("a.md  [b.ts]");
	expect(first.colors()).toMatch(/m *const.\[/);
	first.keys("Tab");
	await first.shows("[a.md]  b.ts");
	box.write({ "a.md": "New.\n\nSecond line of the text.\n" });
	const second = await view(box, "a.md");
	await second.shows(/3● Second line.*2 notes · 1 stale/s);
	await second.press("s", "Send the notes", "");
	await expect.poll(() => box.model.last?.user).toMatch(/Note 1 \(stale.*Note 2 \(line 3\)/s);
	await first.hides("●");
});

test("the tools keep to the repository and to their aliases and tokens, and exist only in the mode", async () => {
	const box = await sandbox({
		"a.md": GUIDE,
		"b.md": "B\n",
		"bin.dat": Buffer.from([0, 1, 2]),
		"big.txt": Buffer.alloc(33 * 2 ** 20, "x"),
		"~/secret.md": "S",
	});
	symlinkSync(box.path("~/secret.md"), box.path("link.md"));
	box.settings({ defaultTools: ["+codemode"] });
	const { pi, call } = toolsOf(box);
	const open = (path, alias) => call("open_authoring_file", { path, alias });
	expect(await open("a.md")).toContain("not found");
	await pi.prompt("/author on");
	for (const [path, message] of Object.entries({
		"link.md": "outside the repository",
		"../home/secret.md": "outside the repository",
		"bin.dat": "it is binary",
		"big.txt": "the limit is 32",
		"no.md": "does not exist",
	}))
		expect(await open(path)).toContain(message);
	expect([json(await open("a.md", "review")).alias, json(await open("./a.md", "other")).alias]).toEqual([
		"review",
		"review",
	]);
	expect(await open("b.md", "review")).toContain("belongs to");
	await open("b.md");
	expect(existsSync(box.path("~/.po/author"))).toBe(false);
	const catalog = json(await call("describe_author_tools", { alias: "review" }));
	expect(json(await call(...use(catalog, "author_outline"))).outline).toEqual(["1: # Guide"]);
	expect(await call(...use({ ...catalog, alias: "b" }, "author_outline"))).toContain("another canvas's");
	expect(await call(...use({ ...catalog, alias: undefined }, "author_outline"))).toContain("Give the alias");
	expect(await call(...use(catalog, "author_read", { from: 1, extra: 1 }))).toContain("author_read takes");
	expect(await call(...use(catalog, "author_describe_grid"))).toContain("hidden");
	await call(...use(catalog, "author_add_note", { quote: "brown", note: "Hm" }));
	expect(json(await call(...use(catalog, "author_list_notes"))).notes).toMatchObject([
		{ id: 1, by: "agent", where: "line 3, columns 15-19" },
	]);
	expect(json(await call(...use(catalog, "author_resolve_note", { id: 1 })))).toEqual({ resolved: 1 });

	const code =
		'// @options: {"timeout_ms": 9000}\nconst { catalogToken } = await webmcp.describe({ alias: "b" }); return (await webmcp.call({ alias: "b", catalogToken, name: "author_read", arguments: { from: 1 } })).text + "!"';
	expect(await call("codemode", { code })).toContain("B!");
	await pi.prompt("/plan");
	expect(await call(...use(catalog, "author_outline"))).toContain("stale");
	expect(await call(...use(catalog, "author_propose_replacement", { oldText: "fox", newText: "x" }))).toContain(
		"Plan mode allows no writes",
	);
	await pi.prompt("/author off");
	expect(await call("codemode", { code })).not.toContain("B!");
	expect(box.model.last.tools.join()).not.toContain("author");
});

test("a proposal is written only once it is accepted, to a file that has not changed, and can be undone", async () => {
	const original = "\uFEFFé one\r\ntwo\r\nthree";
	const box = await sandbox({ "a.txt": original });
	const terminal = await view(box, "on");
	const propose = async (answer) => {
		const before = box.model.requests.length;
		box.model.script.push(
			calls(["open_authoring_file", { path: "a.txt" }]),
			...using("a", "author_propose_replacement", { oldText: "one\ntwo", newText: "1\n2\n2b" }),
		);
		terminal.submit("go");
		await terminal.shows(/Accept this change to a.txt\?.*-é one.*\+2b/s);
		await sleep(500);
		await answer();
		await expect.poll(() => box.model.requests.length).toBe(before + 4);
		await terminal.shows("The agent: ok");
		terminal.keys("q");
		await terminal.hides("c note");
		return box.model.last.result;
	};
	expect(json(await propose(() => terminal.press("n", "Reject", "Too terse")))).toEqual({
		status: "rejected",
		reason: "Too terse",
	});
	expect(await propose(() => box.write({ "a.txt": `${original}!` }) ?? terminal.keys("y", "Enter"))).toContain(
		"the file changed",
	);
	await propose(() => terminal.keys("y", "Enter"));
	expect(box.read("a.txt")).toBe("\uFEFFé 1\r\n2\r\n2b\r\nthree!");
	terminal.submit("/edits undo 1");
	await expect.poll(() => box.read("a.txt")).toBe(`${original}!`);
});

test("the grid resolves a cell to its exact source, and refuses a changed layout or source", async () => {
	const text = Array.from({ length: 99 }, (_, n) => `${String(n + 1).padStart(3, "0")}漢字ab0123456789`).join("\n");
	const box = await sandbox({ "a.txt": text });
	const terminal = await view(box, "on");
	terminal.submit("/author a.txt");
	await terminal.shows("c note");
	terminal.keys("#");
	await terminal.shows(/╷ +A +╷ +B/);
	let catalog;
	let grid;
	const cell = (name = "author_resolve_grid_cell", more = {}) =>
		calls(use(catalog, name, { cell: "B2", geometryToken: grid.geometryToken, ...more }));
	box.model.script.push(
		calls(["describe_author_tools", { alias: "a" }]),
		({ result }) => {
			catalog = json(result);
			return calls(use(catalog, "author_describe_grid"));
		},
		({ result }) => {
			grid = json(result);
			return cell();
		},
		() => cell("author_add_grid_note", { instruction: "Too dark" }),
		async () => {
			terminal.keys("Space");
			await terminal.shows("line 13");
			return cell();
		},
		() => box.write({ "a.txt": `x${text}` }) ?? cell(),
	);
	await terminal.press("m", "Message", "B2 is too dark");
	await expect.poll(() => box.model.requests.length).toBe(7);
	const [, , resolved, noted, moved, changed] = box.model.last.results;
	expect(box.model.last.user).toContain("(canvas a)\nCell B2: line 2, columns 8-16 <quote>012345678</quote>; line 3,");
	expect(json(resolved).ranges[0]).toEqual({ line: 2, column: 8, endLine: 2, endColumn: 16, text: "012345678" });
	expect([json(noted), moved, changed]).toEqual([
		{ id: 1 },
		expect.stringContaining("layout has changed"),
		expect.stringContaining("source has changed"),
	]);
});

test("an image is shown, takes a note on a cell, and is viewed and cropped by the agent", async () => {
	const box = await sandbox({ "shot.png": PICTURE });
	const terminal = await view(box, "on");
	terminal.submit("/author shot.png");
	await terminal.shows(/▀{40}.*160x80/s);
	terminal.keys("#", "Right", "Right", "Down", "Down", "Down");
	await terminal.shows("C4, 160x80");
	await terminal.note("Too dark");
	const region = { x: 40, y: 30, width: 20, height: 10 };
	const cropping = (path) => using("shot", "author_crop", { box: region, path });
	box.model.script.push(
		...using("shot", "author_view_region", { box: region }),
		...cropping("part.png"),
		...cropping("shot.png"),
		...cropping("../out.png"),
	);
	await terminal.press("s", "Send the notes", "");
	await expect.poll(() => box.model.requests.length).toBe(9);
	expect(box.model.requests[0].user).toContain("Note 1 (pixels x 40, y 30, 20x10): Too dark");
	expect(JSON.stringify(box.model.last.body)).toContain("data:image/png;base64");
	expect(box.model.last.results.slice(5).join()).toMatch(/shot.png exists.*outside the repository/s);
	expect([...PhotonImage.new_from_byteslice(box.read("part.png", null)).get_raw_pixels()]).toEqual(
		Array(200).fill([64, 96, 0, 255]).flat(),
	);
});

test("a plan is reviewed in the same viewer, and goes back with its notes", async () => {
	const box = await sandbox();
	box.model.script.push(calls(["plan_submit", { plan: "# Title\n\n1. Drop the table." }]));
	const terminal = openTerminal(box, ["/plan go"], { rows: 24 });
	await terminal.shows("a approve");
	await sleep(500);
	terminal.keys("G", "c");
	terminal.submit("Keep it");
	await terminal.shows("Note 1: Keep it");
	terminal.keys("s", "Enter");
	await expect
		.poll(() => box.model.last.result)
		.toContain("Note 1 (line 3): Keep it\n<quote>1. Drop the table.</quote>");
});

test("a note follows its text through edits elsewhere, and never lands on other text", async () => {
	const line = fc.constantFrom("The same old line of text.", "Another line, also repeated.", "", "}");
	const lines = fc.array(line, { maxLength: 12 });
	const documentOf = (...parts) => new TextDocument("a", Buffer.from(parts.flat().join("\n")));
	await fc.assert(
		fc.asyncProperty(lines, lines, lines, lines, async (head, tail, newHead, newTail) => {
			const own = "A sentence that occurs only once.";
			const before = documentOf(head, own, tail);
			const anchor = anchorAt(before, before.line(head.length));
			const after = documentOf(newHead, own, newTail);
			expect(locate(after, anchor)?.start).toBe(after.line(newHead.length).start);
			expect(locate(documentOf(newHead, newTail), anchor)).toBeUndefined();
		}),
		{ seed: 10, numRuns: 200 },
	);
});

test("a selection follows its text while the file changes, and neither the agent's tab nor its proposal takes the user's keys", async () => {
	const text = "Alpha is the first.\nBeta is the second.\n";
	const box = await sandbox({ "a.txt": text, "b.txt": "B\n" });
	const terminal = await view(box, "on");
	terminal.submit("/author a.txt");
	await terminal.shows("c note");
	const { promise, resolve } = Promise.withResolvers();
	box.model.script.push(
		calls(["open_authoring_file", { path: "b.txt" }]),
		() => promise,
		using("a", "author_propose_replacement", { oldText: "Alpha", newText: "A" })[1],
	);
	terminal.keys("Down", "v");
	await terminal.press("m", "Message", "go");
	box.write({ "a.txt": `New.\n\n${text}` });
	await terminal.shows(/\[a.txt\] {2}b.txt.*New\./s);
	await terminal.note("Here");
	await terminal.shows("4● Beta");
	resolve(calls(["describe_author_tools", { alias: "a" }]));
	await terminal.shows("Accept this change");
	await sleep(500);
	terminal.type("say more");
	terminal.keys("Enter", "Escape");
	await expect.poll(() => box.model.last.result).toContain("rejected");
});

test("a note whose line has grown or whose twin has taken its text is stale, and its quote holds no escape", () => {
	const documentOf = (text) => new TextDocument("a", Buffer.from(text));
	const follow = (before, line, after) =>
		locate(documentOf(after), anchorAt(documentOf(before), documentOf(before).line(line)));
	const lead = "// A comment that is long enough to be all of the context\n";
	expect(follow(`${lead}timeout = 5\n`, 1, `${lead}timeout = 5000\n`)).toBeUndefined();
	const code = (a, b) =>
		`${lead}return ${a};\n} // the end of the first function\n${lead}return ${b};\n} // the other`;
	expect(follow(code("null", 1), 1, code(0, "null"))).toBeUndefined();
	const odd = documentOf("a\x1b]0;x\x07");
	expect(listNotes(odd, [{ id: 1, text: "n", anchor: anchorAt(odd, odd.line(0)) }])).toBe(
		"Note 1 (line 1): n\n<quote>a␛]0;x␇</quote>",
	);
});
