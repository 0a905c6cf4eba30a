import { existsSync, readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { doubtAbout } from "../../extensions/features/plan/read-only.ts";
import { calls, FILESYSTEM_SERVER, openTerminal, sandbox, toolsOf } from "../support/index.ts";

const PLAN = "# Fix the parser\n\n1. Do **this**.";
const sent = (box) => JSON.stringify(box.model.last.body);
const planning = {
	"~/.po/config.yaml": {
		modes: { planning: { main: { model: "scripted/thinker", thinking: "high" }, plansDirectory: "plans" } },
	},
};

test.each([
	"ls -la src/*.ts 2>&1 | head -5",
	"cd src && git --no-pager log --oneline -3 -- '*.ts'; git branch -a",
	'grep -rn "a b" $HOME/x 2>/dev/null || echo "$(pwd)"',
	"find . -name '*.ts' -type f | sort -u | uniq -c | wc -l",
	"sed -n '1,20p' src/*.ts < in",
	"if [ -f a ]; then rg -n 'x|y' a; fi",
])("read-only: %s", (command) => expect(doubtAbout(command)).toBeUndefined());

test.each([
	"find . -delete",
	"find . -dele'te'",
	"find . -{delete,print}",
	"find . $FLAG",
	"find *",
	"find . -dele\\te",
	"find . -exec rm {} +",
	"echo a > f",
	"echo a >& f",
	"cat <> f",
	"{ ls; } >> f",
	"cat < /dev/tcp/host/80",
	"ls $(rm f)",
	"ls `rm f`",
	"cat <(rm f)",
	"sort -uo f f",
	"sort --out=f",
	"uniq a b",
	"sed -i s/a/b/ f",
	"sed -n 'w f' a",
	"sed -n 1p -i a",
	"rg --pre=rm x",
	"git diff --output=f",
	"git -c core.pager=rm log",
	"git branch new",
	"git stash",
	"git grep -Orm x",
	"PATH=. ls",
	"echo ${a:=b}",
	"echo $((x))",
	"ls() { rm f; }; ls",
	"./ls",
	"$x",
	"ls &",
	"env rm f",
	"echo 'open",
	"ls\nrm f",
	"[ -v 'a[$(rm f)]' ]",
])("in doubt: %s", (command) => expect(doubtAbout(command)).toEqual(expect.any(String)));

test("planning hides and blocks all that is not known to be read-only, from MCP, extensions and scripts too", async () => {
	const extension =
		'export default (pi) => pi.registerTool({ name: "patch", description: "x", parameters: { type: "object" }, execute: async () => ({ content: [] }) });';
	const box = await sandbox({ "~/.pi/agent/extensions/patch.js": extension });
	box.write({
		"~/.pi/agent/mcp.json": {
			mcpServers: { fs: { command: process.execPath, args: [FILESYSTEM_SERVER, box.repo], exposure: "direct" } },
		},
	});
	box.settings({ defaultTools: ["+codemode"] });
	const answers = ["No", "Yes"];
	const { pi, call } = toolsOf(box, box.rpc([], { answer: () => answers.shift() }));
	await pi.prompt("/plan");
	expect(await call("bash", { command: "echo fine" })).toBe("fine\n");
	expect(box.model.last.tools).toEqual(expect.arrayContaining(["read", "plan_submit", "mcp__fs__list_directory"]));
	for (const name of ["edit", "write", "patch", "mcp__fs__write_file"])
		expect(box.model.last.tools).not.toContain(name);
	expect(await call("write", { path: "f", content: "x" })).toMatch(/Plan mode|not found/);
	expect(
		await call("codemode", { code: `await tools.mcp__fs__write_file({path: "${box.path("f")}", content: "x"})` }),
	).toContain("Plan mode");
	expect(await call("bash", { command: "touch f" })).toContain("needs the user's approval");
	expect(await call("minor_mode", { name: "plan", on: false })).toContain("Only the user");
	expect(existsSync(box.path("f"))).toBe(false);
	await call("bash", { command: "touch f" });
	expect([existsSync(box.path("f")), pi.status()]).toEqual([true, expect.stringContaining("plan")]);
	await pi.prompt("/plan off");
	await pi.prompt("hi");
	expect(box.model.last.tools).toEqual(expect.arrayContaining(["edit", "write", "patch"]));
	expect(box.model.last.tools).not.toContain("plan_submit");
});

test("the restriction survives compaction, resume and broken files, and /plan off then gives the tools back", async () => {
	const box = await sandbox();
	box.settings({ compaction: { keepRecentTokens: 1 } });
	const first = toolsOf(box);
	expect(await first.call("minor_mode", { name: "plan", on: true })).toContain("plan_submit");
	expect(box.model.last.tools).not.toContain("write");
	await first.pi.send({ type: "compact" });
	await first.pi.close();
	box.write({ "~/.po/modes.yaml": "broken: true" });
	const { pi, call } = toolsOf(box, box.rpc(["--continue"]));
	expect(await call("bash", { command: "touch f" })).toContain("approval");
	expect([sent(box).includes("Plan mode is on"), box.model.last.tools.includes("write")]).toEqual([true, false]);
	await pi.prompt("/plan off");
	await call("write", { path: "f", content: "x" });
	expect(box.read("f")).toBe("x");
});

test("a plan is sent back, edited and approved, with the planning model only meanwhile", async () => {
	const box = await sandbox(planning);
	const answers = ["Send back with notes", "Add tests.", "Edit", "# My own plan", "Approve"];
	const pi = box.rpc([], { answer: () => answers.shift() });
	box.model.script.push(
		calls(["plan_submit", { plan: PLAN }]),
		calls(["plan_submit", { plan: PLAN }]),
		calls(["write", { path: "f", content: "x" }]),
	);
	await pi.prompt("/plan fix it");
	await expect.poll(() => box.model.requests).toHaveLength(4);
	expect(box.model.requests.map(({ system }) => system.includes("<plan-mode>"))).toEqual([true, true, false, false]);
	expect(box.model.requests.map(({ body }) => body.model)).toEqual(["thinker", "thinker", "m", "m"]);
	expect([box.model.requests[0].user, box.model.requests[0].body.reasoning_effort]).toEqual(["fix it", "high"]);
	expect(box.model.last.results.slice(0, 2)).toEqual([
		expect.stringContaining("Add tests."),
		expect.stringMatching(/approved.*My own plan/s),
	]);
	expect([readdirSync(box.path("plans")).length, box.read("f")]).toEqual([2, "x"]);
});

test("headless, a plan is saved and nothing is approved", async () => {
	const box = await sandbox();
	box.model.script.push(calls(["plan_submit", { plan: PLAN }]), "Planned.");
	expect(await box.pi(["-p", "/plan fix it"])).toMatchObject({ code: 0, stdout: "Planned.\n" });
	expect([box.model.last.result, readdirSync(box.path("~/.pi/plans"))]).toEqual([
		expect.stringContaining("not approved"),
		[expect.stringMatching(/-fix-the-parser\.md$/)],
	]);
});

test("the terminal shows the plan, and a fresh context holds only that", async () => {
	const box = await sandbox();
	box.model.script.push(calls(["plan_submit", { plan: PLAN }]), "Carrying on.");
	const terminal = openTerminal(box, ["/plan long exploration"]);
	await terminal.shows(/Review the plan.*Fix the parser.*1\. Do this\./s);
	await sleep(500);
	terminal.keys("f", "Enter");
	await terminal.shows("Carrying on.");
	expect([
		sent(box).includes("long exploration"),
		sent(box).includes("Do **this**"),
		box.model.last.tools.includes("edit"),
	]).toEqual([false, true, true]);
});

test("minor modes follow the branch, and stay through a change of major mode", async () => {
	const back = 'export default (pi) => pi.registerCommand("back", { handler: (id, ctx) => ctx.navigateTree(id) });';
	const modes = { layers: { l: { packages: ["plan", "goal"] } }, majorMode: { copilot: ["l"], bare: [] } };
	const box = await sandbox({ "~/.pi/agent/extensions/back.js": back, "~/.po/modes.yaml": modes });
	const pi = box.rpc();
	const state = async () => {
		await pi.prompt("hi");
		return [
			box.model.last.tools.includes("write"),
			box.model.last.tools.includes("plan_submit"),
			pi.status("po-goal"),
		];
	};
	const [free, planning] = [
		[true, false, undefined],
		[false, true, undefined],
	];
	for (const text of ["one", "two", "/plan", "three", "four", "/mode bare"]) await pi.prompt(text);
	expect(await state()).toEqual(planning);
	for (const text of ["/plan off", "/mode copilot", "/goal work"]) await pi.prompt(text);
	await expect.poll(() => pi.status("po-goal")).toBe("goal paused");
	const { messages } = await pi.send({ type: "get_fork_messages" });
	const goBack = (text) => pi.prompt(`/back ${messages.find((message) => message.text === text).entryId}`);
	await goBack("four");
	expect(await state()).toEqual(planning);
	await goBack("two");
	expect(await state()).toEqual(free);
});
