import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { calls, isAlive, openTerminal } from "../../support/index.ts";
import { idOf, runnerBox } from "./support.ts";

const GATE = "until [ -e open ]; do sleep 0.05; done";
const ASK = 'read -p "Name? " name; echo "Hello, $name"; sleep 300';
const RELOAD = {
	"~/.pi/agent/extensions/again.js":
		'export default (pi) => pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });',
};
const wakeUps = ({ model }) => JSON.stringify(model.last.body).match(/Background run \w+/g) ?? [];

test("a slow command moves to the background without restarting, costs no request, and wakes the agent once", async () => {
	const box = await runnerBox(0.5);
	const { bash, pi } = box.open();
	expect(await bash(`echo $$ >> pids; echo early; ${GATE}; echo late; exit 7`)).toMatch(
		/^early\s+\[Running in the background as run/,
	);
	await sleep(600);
	expect([box.model.requests.length, pi.status("po-runs")]).toEqual([2, "1 running (/runs)"]);
	box.write({ open: "" });
	await expect.poll(() => box.model.last.user).toMatch(/^Background run \w+ exited with code 7 after.*late/s);
	await sleep(600);
	expect([box.model.requests.length, box.pids().length, pi.status("po-runs")]).toEqual([3, 1, undefined]);
	expect(box.model.last.system).toBe(box.model.requests[0].system);
});

test("a run that ends during a turn is told once in that turn, or not at all if a tool call has told it", async () => {
	const box = await runnerBox();
	const { bash, runs, pi } = box.open();
	const id = idOf(await bash(GATE, { background: true }));
	box.model.script.push(calls(["bash", { command: "touch open; sleep 0.5" }], ["runs", { action: "wait", id }]));
	await pi.prompt("go");
	await runs("stop", idOf(await bash("sleep 300", { background: true })));
	await sleep(400);
	expect(wakeUps(box)).toEqual([]);

	box.model.script.push(calls(["bash", { command: "exit 2", background: true }], ["bash", { command: "sleep 0.5" }]));
	await pi.prompt("go");
	const requests = box.model.requests.length;
	await sleep(400);
	expect([wakeUps(box).length, box.model.requests.length]).toEqual([1, requests]);
});

test("logs gives what is new, a range or matches, and wait finds a line, even an earlier one, once", async () => {
	const box = await runnerBox();
	const { bash, runs } = box.open();
	const id = idOf(
		await bash(
			`seq 50; printf '\\033[32mready on (3000\\033[0m\\n${"a".repeat(40)}!\\n'; ${GATE}; echo again; sleep 300`,
			{ background: true },
		),
	);
	expect(await runs("wait", id, { pattern: "ready on (3" })).toMatch(/Matched: ready on \(3000\].*running/s);
	expect(await runs("wait", id, { pattern: "ready", timeout: 0.2 })).toContain("Gave up waiting");
	expect(await runs("logs")).toContain("(no new output)");
	box.write({ open: "" });
	expect(await runs("wait", id, { pattern: "^ag" })).toMatch(/^again\n/);
	expect(await runs("logs", id, { offset: 10, limit: 2 })).toMatch(
		/^10: 10\n11: 11\n\n\[The log has 53 lines. More from offset=12/,
	);
	expect(await runs("logs", id, { limit: 1 })).toMatch(/^53: again\n/);
	expect(await runs("logs", id, { pattern: "^4[89]" })).toMatch(/^48: 48\n49: 49\n\n/);
	expect(await runs("logs", id, { pattern: "^(a+)+$" })).toContain("takes too long");
	expect(await runs("input", id, { text: "x" })).toContain("interactive: true");
	expect(await runs("logs", "nope")).toContain(`Allowed: ${id}`);
});

test("an interactive run takes text and keys, and answers with its rendered screen", async () => {
	const box = await runnerBox();
	const { bash, runs } = box.open();
	const started = await bash(`echo gone; printf '\\033[2J\\033[H'; [ -t 0 ] && ${ASK}`, { interactive: true });
	expect(started).toMatch(/^Name\?\n\n\[Running/);
	expect(await runs("input", idOf(started), { text: "Adx", keys: ["Backspace", "a", "enter"] })).toMatch(
		/^Name\? Ada\nHello, Ada\n/,
	);
	expect(await runs("input", idOf(started), { keys: ["entr"] })).toContain('Did you mean "enter"');
	expect(await runs("input", idOf(started), { keys: ["C-c"] })).toContain("exited with code 130");
});

test("without the terminal backend, only interactive fails, and says what to do", async () => {
	const box = await runnerBox(60, {
		"~/block.cjs": `const Module = require("node:module"), load = Module._load;
			Module._load = (name, ...rest) => load(name.includes("node-pty-") ? "absent-backend" : name, ...rest);`,
	});
	const { bash } = box.open([], { env: { NODE_OPTIONS: `--require ${box.path("~/block.cjs")}` } });
	expect(await bash("true", { interactive: true })).toMatch(/need the package @lydell\/node-pty.*Reinstall/s);
	expect(await bash("echo fine")).toBe("fine\n");
});

test("a run outlives a reload and a mode switch, and still wakes the agent", async () => {
	const box = await runnerBox(60, RELOAD);
	const { bash, runs, pi } = box.open();
	const id = idOf(await bash(`${GATE}; echo finished`, { background: true }));
	for (const command of ["/again", "/mode bare", "hi"]) await pi.prompt(command);
	expect(box.model.last.tools).not.toContain("runs");
	await pi.prompt("/mode copilot");
	expect(await runs("list")).toContain(`${id}  running`);
	box.write({ open: "" });
	await expect.poll(() => box.model.last.user).toContain("finished");
});

test("print mode says that it will stop a run, and does", async () => {
	const box = await runnerBox(0.3);
	box.model.script.push(calls(["bash", { command: "echo $$ >> pids; sleep 300" }]));
	await box.request();
	expect(box.model.last.result).toContain("It is stopped when you finish");
	expect([box.pids().length, box.pids().filter(isAlive)]).toEqual([1, []]);
});

test("po-runner lists, follows, types into and stops runs from outside, and a stop does not wake the agent", async () => {
	const box = await runnerBox();
	const { bash, pi } = box.open();
	const asking = idOf(await bash(ASK, { interactive: true }));
	const job = idOf(await bash("echo one; sleep 3; echo two", { background: true }));
	expect((await box.poRunner("logs", job, "-f")).stdout).toBe("one\ntwo\n");
	await expect.poll(() => wakeUps(box)).toHaveLength(1);
	const requests = box.model.requests.length;

	expect((await box.poRunner("list")).stdout).toMatch(
		new RegExp(`${job}  exited with code 0.*${asking}  running`, "s"),
	);
	expect((await box.poRunner("input", asking, "Ada")).stdout).toContain("Hello, Ada");
	expect((await box.poRunner("stop", asking)).stdout).toContain("stopped by the user");
	expect(await box.poRunner("stop", asking)).toMatchObject({ code: 1, stderr: expect.stringContaining("has ended") });
	expect(box.model.requests).toHaveLength(requests);
	await pi.close();
	expect((await box.poRunner("logs", job)).stdout).toBe("one\ntwo\n");
});

test("in the TUI, output streams, a key backgrounds the run, and /runs shows it live, attaches and stops", async () => {
	const box = await runnerBox();
	box.model.script.push(
		calls(["bash", { command: `echo $$ >> pids; echo str''eamed; ${GATE}; echo la''ter; sleep 300` }]),
		calls(["bash", { command: ASK, interactive: true }]),
		"finished",
	);
	const terminal = openTerminal(box, ["go"], { rows: 30 });
	await terminal.shows(/streamed.*ctrl\+b to run in the background/s);
	terminal.keys("C-b");
	await terminal.shows(/finished.*2 running \(\/runs\)/s);
	terminal.submit("/runs");
	await terminal.shows(/→ \w+ {2}running.*interactive.*Name\?.*a attach/s);
	terminal.keys("a");
	await terminal.shows("Attached");
	terminal.keys("A", "d", "a", "Enter");
	await terminal.shows("Hello, Ada");
	terminal.keys("C-]", "Up");
	box.write({ open: "" });
	await terminal.shows(/streamed\s+later/);
	terminal.keys("s");
	await terminal.shows(/stopped by the user.*1 running/s);
	expect(box.pids().filter(isAlive)).toEqual([]);
});

test("Esc, which empties Pi's queue, does not lose the news of a run", async () => {
	const box = await runnerBox();
	box.model.script.push(
		calls(
			["bash", { command: "sleep 0.2; echo '$(broke) $x'; exit 1", background: true }],
			["bash", { command: GATE }],
		),
		calls(["bash", { command: "echo slow; sleep 300" }]),
	);
	const terminal = openTerminal(box, ["go"], { rows: 50 });
	await terminal.shows("ctrl+b to run");
	terminal.submit("also this");
	await terminal.shows("also this");
	box.write({ open: "" });
	await terminal.shows(/Background run \w+ exited with code 1.*\n \$\(broke\) \$x.*sleep 300/s);
	expect(wakeUps(box)).toHaveLength(1);
});

test("wait finds each of two lines that came together, a line from a leftover, and text that was drawn over", async () => {
	const box = await runnerBox();
	const { bash, runs } = box.open();
	const script = `printf 'error: bad disk\\r10%%\\r20%%\\ndb ready\\nweb ready\\n'; (${GATE}; echo listening; sleep 300) &`;
	const id = idOf(await bash(script));
	for (const pattern of ["db ready", "web ready"])
		expect(await runs("wait", id, { pattern })).toContain(`Matched: ${pattern}`);
	setTimeout(() => box.write({ open: "" }), 300);
	expect(await runs("wait", id, { pattern: "listening" })).toContain("Matched: listening");
	expect(await runs("logs", id, { pattern: "error" })).toMatch(/^1: error: bad disk 20%\n/);
});

test("queries and waits cover a log of many blocks, and a flood past its cap", async () => {
	const box = await runnerBox();
	const { bash, runs } = box.open();
	const flood = "yes 'some output that goes on and on' | head -c";
	const id = idOf(
		await bash(`seq 300000; ${flood} 35000000; sleep 1; echo READY; ${flood} 4000000; sleep 300`, {
			background: true,
		}),
	);
	expect(await runs("wait", id, { pattern: "READY" })).toContain("READY]");
	expect(await runs("logs", id, { pattern: "^(1|299999)$" })).toMatch(/^1: 1\n299999: 299999\n/);
	expect(await runs("logs", id, { offset: 200_000, limit: 1 })).toMatch(/^200000: 200000\n/);
});

test("a screen that has scrolled names the log", async () => {
	const { bash } = (await runnerBox()).open();
	expect(await bash("seq 100", { interactive: true })).toMatch(
		/100\n\n\[The screen has scrolled. Full output: .*\.log\]/,
	);
	expect(await bash("seq 3", { interactive: true })).not.toContain("scrolled");
});

test("a run wakes the agent after a reload into a mode without the runner", async () => {
	const box = await runnerBox(60, RELOAD);
	const { bash, pi } = box.open();
	await bash(GATE, { background: true });
	await pi.prompt("/mode bare");
	await pi.prompt("/again");
	box.write({ open: "" });
	await expect.poll(() => wakeUps(box)).toHaveLength(1);
});

test("print mode exits although an untracked daemon holds the output, and says that one does", async () => {
	const box = await runnerBox();
	box.model.script.push(
		calls(["bash", { command: `env -u PO_RUNS setsid -f sh -c 'echo $$ >> pids; ${GATE}'; sleep 0.2` }]),
	);
	await box.pi(["-p", "go"]);
	expect([box.model.last.results[0], box.pids().every(isAlive)]).toEqual([
		expect.stringContaining("still holds"),
		true,
	]);
	box.write({ open: "" });
	await expect.poll(() => box.pids().some(isAlive)).toBe(false);
});
