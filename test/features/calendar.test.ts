import { mkdirSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { dueAt, formatTime, nextAfter, parseTiming } from "../../extensions/features/calendar/schedule.ts";
import { calls, never, openTerminal, ROOT, sandbox, toolsOf, twoDomains } from "../support/index.ts";
import { idIn } from "./team/support.ts";

const EVENTS = "~/.po/calendar/events.json";
const calendar = async (box, ...args) => {
	const { stdout, stderr } = await box.po(["calendar", ...args]);
	return stdout + stderr;
};
const create = async (box, ...args) => idIn(await calendar(box, "create", "--every", "1h", ...args));
/** Makes every event as if it had first been due `ms` ago. */
const overdue = (box, ms = 1000) => {
	const data = JSON.parse(box.read(EVENTS));
	for (const event of data.events)
		[event.next, event.timing.from] = [Date.now() - ms, Date.now() - ms - event.timing.everyMs];
	box.write({ [EVENTS]: data });
};

test("an occurrence fires once, in its own folder and selection, however many are open", async () => {
	const box = await twoDomains();
	mkdirSync(box.path("~/else where"));
	const open = [box.rpc(), box.rpc(["--domains", "a"])];
	await Promise.all(open.map((pi) => pi.prompt("/calendar")));
	const event = box.model.track(
		"Report",
		calls(["bash", { command: "pwd >> fired" }], ["ask_user", { questions: [{ question: "Well?" }] }]),
		"All quiet.",
	);
	const id = await create(box, "--prompt", "Report", "--domains", "b", "--folder", "~/else where");
	overdue(box);
	await Promise.all([calendar(box, "tick"), calendar(box, "tick")]);
	await expect.poll(() => calendar(box, "history", id)).toMatch(/completed.*All quiet/);
	expect(box.read("~/else where/fired")).toBe(`${box.path("~/else where")}\n`);
	expect([event.requests.length, event.requests[0].skills, event.requests[1].result]).toEqual([
		2,
		["berry"],
		expect.stringMatching(/^Unavailable/),
	]);
	expect([box.model.requests, open.flatMap((pi) => pi.ui("input"))]).toEqual([[], []]);
});

test("the model's event needs the user's yes, and an open Pi fires it", async () => {
	const box = await sandbox();
	const event = box.model.track("Remind", "Stand up.");
	const request = { action: "create", at: "+1s", prompt: "Remind me" };
	box.model.script.push(calls(["tool_search", { query: "calendar" }]), calls(["calendar", request]));
	expect((await box.request()).tools).not.toContain("calendar");
	expect(box.model.last.result).toContain("needs the user's yes");
	const answers = ["No", "Yes"];
	const { pi, call } = toolsOf(box, box.rpc([], { answer: () => answers.shift() }));
	await call("tool_search", { query: "calendar" });
	expect(await call("calendar", request)).toContain("declined");
	await call("calendar", request);
	expect(pi.ui("select")[1].title).toContain("Prompt: Remind me");
	await expect
		.poll(() => pi.ui("notify").at(-1)?.message)
		.toBe('The event "Remind me" completed (/calendar). Stand up.');
	expect([event.requests.length, await call("calendar", { action: "list" })]).toEqual([
		1,
		expect.stringContaining("no open events"),
	]);
});

test("missed and busy occurrences are skipped and never replayed, and a killed run reads as interrupted", async () => {
	const box = await sandbox();
	box.model.script.push(never);
	const id = await create(box, "--prompt", "Work");
	overdue(box, 100 * 3_600_000 + 600_000);
	expect(await calendar(box, "tick")).toMatch(/^\S+ .* skipped {2}Missed.*\n$/);
	expect([await calendar(box, "tick"), box.model.requests]).toEqual(["", []]);
	const pi = box.rpc();
	await pi.prompt(`/calendar run ${id}`);
	await expect.poll(() => box.model.requests.length).toBe(1);
	overdue(box);
	await expect.poll(() => calendar(box, "history")).toContain("skipped  Busy");
	pi.child.kill("SIGKILL");
	expect([await calendar(box, "history", id), box.model.requests.length]).toEqual([
		expect.stringContaining("interrupted"),
		1,
	]);
});

test("events are edited, paused, resumed and cancelled, and bad input changes nothing", async () => {
	const box = await sandbox();
	const pi = box.rpc();
	const id = idIn(
		await pi.prompt('/calendar create --cron "0 9 * * 1-5" --timezone Asia/Tokyo --name 朝会 --prompt "Say hi"'),
	);
	const before = box.read(EVENTS);
	for (const [options, message] of [
		['--cron "61 * * * *"', "is invalid"],
		["--timezone Mars/Base", "Unknown time zone"],
		["--at 2020-01-01T09:00", "has passed"],
		["--at 2099-02-30T09:00", "at is a time such as"],
		["--every 5s", "30s or more"],
		["--domains nope", "Unknown domain"],
		["--workflow nope", "Unknown workflow"],
		["--folder nowhere", "does not exist"],
	])
		expect(await pi.prompt(`/calendar edit ${id} ${options}`)).toContain(message);
	expect(box.read(EVENTS)).toBe(before);
	expect(await pi.prompt("/calendar edit 朝会 --at 2099-07-01T08:30")).toContain(
		"2099-07-01 08:30 Asia/Tokyo  朝会 (once)",
	);
	expect(await pi.prompt(`/calendar pause ${id}`)).toContain("paused");
	expect(await pi.prompt(`/calendar resume ${id}`)).toContain("2099-07-01 08:30");
	await pi.prompt(`/calendar cancel ${id}`);
	expect(await pi.prompt("/calendar")).toContain("no open events");
});

test("a workflow runs only while its folder is still trusted", async () => {
	const box = await sandbox({
		".po/workflows/w.workflow.yml": { jobs: { a: { steps: [{ run: "echo ${{ env.WORKFLOW_CONTEXT }} >> log" }] } } },
	});
	box.write({ "~/.pi/agent/trust.json": { [box.repo]: true } });
	await create(box, "--workflow", "w", "--prompt", "nightly");
	const tick = (...flags) => overdue(box) ?? box.po(["calendar", "tick", ...flags], { cwd: box.home });
	expect(await tick()).toMatchObject({ code: 0, stdout: expect.stringContaining("of w: completed") });
	box.write({ "~/.pi/agent/trust.json": {} });
	expect(await tick("--approve")).toMatchObject({ code: 1, stdout: expect.stringContaining("no longer trusted") });
	expect(box.read("log")).toBe("nightly\n");
});

test("an extension's event runs its action, cannot be edited, and stays cancelled", async () => {
	const box = await sandbox({
		"~/.pi/agent/extensions/sync.ts": `import { withPo } from "${ROOT}/extensions/api.ts";
			export default (pi) => withPo(pi, (po) => {
				po.registerAction({ name: "sync", run: async ({ input, ctx, prompt }) => [input.n, ctx.cwd, await prompt("Sync")].join(" ") });
				pi.on("session_start", (_, ctx) => po.manageEvent(ctx, "sync/daily", { every: "1d", action: "sync", input: { n: 7 } }));
			});`,
	});
	const pi = box.rpc();
	await expect.poll(() => pi.prompt("/calendar")).toContain("sync (every 1d");
	await pi.close();
	expect(await calendar(box, "run", "sync")).toContain(`completed\n7 ${box.repo} ok`);
	expect(await calendar(box, "edit", "sync", "--every", "2d")).toContain("cannot be edited");
	await calendar(box, "cancel", "sync");
	await box.request();
	expect(JSON.parse(box.read(EVENTS)).events.map(({ state }) => state)).toEqual(["cancelled"]);
});

test("/calendar shows the agenda with history, and runs and pauses", async () => {
	const box = await sandbox();
	await create(box, "--prompt", "Water the plants");
	const terminal = openTerminal(box, [], { rows: 24 });
	await terminal.shows("po: copilot");
	terminal.submit("/calendar");
	await terminal.shows(/Water the plants \(every 1h.*It has not run.*p pause {2}r run now/s);
	terminal.keys("r");
	await terminal.shows("completed");
	terminal.keys("p");
	await terminal.shows(/paused .*completed {2}0s {2}ok.*p resume/s);
});

test("a daily event fires once on each day, changeover days included, however late the ticks are", async () => {
	const zones = ["America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "America/Santiago"];
	const starts = ["03-10", "03-25", "04-01", "09-02", "10-01", "10-28", "11-04"];
	await fc.assert(
		fc.asyncProperty(
			fc.constantFrom(...zones),
			fc.constantFrom(...starts),
			fc.nat(3),
			fc.constantFrom(0, 15, 30),
			fc.nat(100_000),
			async (timezone, start, hour, minute, delay) => {
				const from = Date.parse(`2027-${start}T00:00Z`);
				const timing = parseTiming({ cron: `${minute} ${hour} * * *`, timezone }, from);
				const days = [];
				for (let next = nextAfter(timing, from); days.length < 7; next = nextAfter(timing, next + delay))
					days.push(Date.parse(formatTime(dueAt(timing, next, next + delay), timezone).slice(0, 10)));
				expect(days.map((day) => (day - days[0]) / 86_400_000)).toEqual([0, 1, 2, 3, 4, 5, 6]);
			},
		),
		{ seed: 8, numRuns: 200 },
	);
});

test("an event does not take on the flags of the Pi that fires it, nor run once it is cancelled", async () => {
	const box = await sandbox({
		"~/.pi/agent/extensions/gate.ts":
			'export default (pi) => pi.on("tool_call", () => ({ block: true, reason: "Gated." }));',
	});
	await create(box, "--prompt", "Work");
	const {
		events: [event],
		version,
	} = JSON.parse(box.read(EVENTS));
	box.write({
		[EVENTS]: { version, events: Array.from({ length: 9 }, (_, n) => ({ ...event, id: `e${n}`, next: Date.now() })) },
	});
	const { promise, resolve } = Promise.withResolvers();
	box.model.script.push(...Array(8).fill(() => promise));
	box.rpc(["--no-extensions", "-e", ROOT, "--tools", "read"]);
	await expect.poll(() => box.model.requests.length).toBe(8);
	await calendar(box, "cancel", "e8");
	resolve(calls(["bash", { command: "true" }]));
	await expect.poll(() => calendar(box, "history", "e8")).toContain("cancelled while it waited");
	expect(box.model.requests.findLast(({ result }) => result).result).toBe("Gated.");
});
