import { expect, test } from "vitest";
import { calls, openTerminal, sandbox, toolsOf } from "../support/index.ts";

const questions = [
	{ question: "Which database?", options: ["Postgres", { label: "SQLite", description: "one file" }] },
	{ question: "Which checks?", options: ["Lint", "Types", "Tests"], multiple: true },
	{ question: "Its name?" },
];
const ANSWERED =
	"The user answered:\nWhich database?\n- SQLite: one file\nWhich checks?\n- Lint\n- Tests\nIts name?\n- my shop";

test("one dialog takes a choice, several choices and free text, and Esc dismisses it", async () => {
	const box = await sandbox();
	box.model.script.push(calls(["ask_user", { questions }]), calls(["ask_user", { question: "Anything else?" }]));
	const terminal = openTerminal(box, ["go"]);
	await terminal.shows(/○ 1 {2}○ 2 {2}○ 3.*Which database\?.*→ Postgres/s);
	terminal.keys("Down", "Enter", "Space", "Down", "Down", "Space");
	await terminal.shows(/● 1.*\[x\] Lint.*\[ \] Types.*→ \[x\] Tests/s);
	terminal.keys("Enter");
	terminal.type("my shop");
	terminal.keys("Enter");
	await terminal.shows("Anything else?");
	terminal.keys("Escape");
	await expect.poll(() => box.model.last.results).toEqual([ANSWERED, expect.stringMatching(/^Dismissed/)]);
});

test("an RPC client answers through Pi's dialogs, and headless the user is unavailable", async () => {
	const box = await sandbox();
	const answers = ["SQLite: one file", "1, 3", "my shop"];
	const { call } = toolsOf(box, box.rpc([], { answer: () => answers.shift() }));
	expect([await call("ask_user", { questions }), await call("ask_user", { questions })]).toEqual([
		ANSWERED,
		expect.stringMatching(/^Dismissed/),
	]);
	box.model.script.push(calls(["ask_user", { questions }]));
	await box.request();
	expect(box.model.last.result).toMatch(/^Unavailable/);
});

test("options that do not fit the screen scroll", async () => {
	const box = await sandbox();
	const options = [1, 2, 3, 4, 5, 6].map((n) => `Option ${n} ${"is long ".repeat(30)}`);
	box.model.script.push(calls(["ask_user", { question: "Which?", options }]));
	const terminal = openTerminal(box, ["go"], { rows: 24 });
	await terminal.shows("→ Option 1");
	terminal.keys("Up", "Up");
	await terminal.shows(/Which\?.*→ Option 6.*6\/6.*dismiss/s);
});
