import { once } from "node:events";
import { existsSync, globSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { startGitServer } from "../support/git-server.ts";
import { calls, isAlive, PI, PO, sandbox, skill } from "../support/index.ts";

/** How long after the writing has begun each round's process is killed. */
const DELAYS = await fc.sample(fc.nat(120), { seed: 11, numRuns: 5 });
const lines = (box, name) => (existsSync(box.path(name)) ? box.read(name).split("\n").filter(Boolean) : []);
const repeated = (items) => items.filter((item, index) => items.indexOf(item) < index);

async function kill(child, hasBegun, delay) {
	const closed = once(child, "close");
	await expect.poll(() => child.exitCode !== null || hasBegun(), { interval: 2 }).toBeTruthy();
	await sleep(delay);
	child.kill("SIGKILL");
	await closed;
}

/** Has the model call a tool without end, in a Pi that is killed again and again. Resolves to the results that it was given. */
async function killWhileCalling(box, call, afterEach = () => {}) {
	let count = 0;
	for (const delay of DELAYS) {
		const from = box.model.requests.length;
		box.model.script.splice(0, Infinity, ...Array(500).fill(() => calls(call(++count))));
		await kill(
			box.start(process.execPath, [PI, "--continue", "-p", "go"], { stdio: "ignore" }),
			() => box.model.requests.length > from + 1,
			delay,
		);
		await afterEach();
	}
	return [...new Set(box.model.requests.flatMap(({ results }) => results))];
}

test("tasks: each that was acknowledged is there, once", async () => {
	const box = await sandbox();
	const results = await killWhileCalling(box, (n) => ["task", { action: "upsert", subject: `t${n}` }]);
	const listed = (await box.pi(["--continue", "-p", "/tasks"])).stdout.trim().split("\n");
	expect(listed).toEqual(expect.arrayContaining(results.filter((result) => result.startsWith("#"))));
	expect([listed.length >= DELAYS.length, repeated(listed.map((line) => line.split(" ").at(-1)))]).toEqual([true, []]);
});

test("timeline: the file is whole, and each acknowledged write is listed with its diff", async () => {
	const box = await sandbox();
	const content = (n) => `${n}\n`.repeat(2000);
	const isWhole = () => expect(box.read("a.txt")).toBe(content(Number.parseInt(box.read("a.txt"), 10)));
	const results = await killWhileCalling(box, (n) => ["write", { path: "a.txt", content: content(n) }], isWhole);
	const acknowledged = box.model.last.results.filter((result) => result.includes("a.txt")).length;
	expect([results.length > 0, acknowledged >= DELAYS.length]).toEqual([true, true]);
	expect((await box.pi(["--continue", "-p", `/edits ${acknowledged}`])).stdout).toMatch(/^ *- *1 \d+$/m);
});

test("goals: each that began is in the history, and none goes on by itself", async () => {
	const box = await sandbox();
	const begun = [];
	for (const [round, delay] of DELAYS.entries()) {
		const prompts = Array.from({ length: 18 }, (_, n) => `/goal aim-${round}-${n}.`);
		const from = box.model.requests.length;
		box.model.script.splice(
			0,
			Infinity,
			...prompts.flatMap(() => [calls(["goal_complete", { summary: "Done." }]), "ok"]),
		);
		await kill(
			box.start(process.execPath, [PI, "-p", ...prompts], { stdio: "ignore" }),
			() => box.model.requests.length > from,
			delay,
		);
		begun.push(...box.model.requests.slice(from).flatMap(({ system }) => system.match(/aim-\d+-\d+\./g) ?? []));
	}
	const sent = box.model.requests.length;
	const { stdout, stderr } = await box.pi(["--continue", "-p", "/goal history"]);
	expect([begun.filter((aim) => !stdout.includes(aim)), stderr.includes("JSON"), box.model.requests.length]).toEqual([
		[],
		false,
		sent,
	]);
});

test("workflows: no step that was reported done runs again, none is left out, and no process stays", async () => {
	const steps = Array.from({ length: 150 }, (_, n) => ({
		name: `s${n}`,
		run: `echo s${n} >> log; ${n % 10 ? "echo $$" : "sleep 60 & echo $!"} >> pids`,
	}));
	const box = await sandbox({ "~/.po/workflows/w.workflow.yml": { jobs: { a: { steps } } } });
	const done = new Set();
	for (const [round, delay] of DELAYS.entries()) {
		const before = lines(box, "log").length;
		const child = box.start(process.execPath, [PO, "workflow", ...(round ? ["resume"] : ["run", "w"])]);
		let progress = "";
		child.stderr.on("data", (chunk) => {
			progress += chunk;
		});
		await kill(child, () => progress.includes("✓"), delay);
		await expect.poll(() => lines(box, "pids").slice(before).filter(isAlive)).toEqual([]);
		expect(
			lines(box, "log")
				.slice(before)
				.filter((name) => done.has(name)),
		).toEqual([]);
		for (const [, name] of progress.matchAll(/✓ a \/ (\w+) /g)) done.add(name);
	}
	expect((await box.po(["workflow", "resume"])).code).toBe(0);
	expect([...new Set(lines(box, "log"))]).toEqual(steps.map(({ name }) => name));
});

test("calendar: no acknowledged event is lost, and no occurrence fires twice", async () => {
	const box = await sandbox();
	const acknowledged = [];
	for (const [round, delay] of DELAYS.entries()) {
		const prompts = Array.from({ length: 40 }, (_, n) => `/calendar create --at +1s --prompt e-${round}-${n}`);
		const creator = box.start(process.execPath, [PI, "-p", ...prompts], { stdio: ["ignore", "pipe", "ignore"] });
		let output = "";
		creator.stdout.on("data", (chunk) => {
			output += chunk;
		});
		await kill(creator, () => output, delay);
		acknowledged.push(...(output.match(/(?<=Prompt: )\S+(?=\n)/g) ?? []));
		const from = box.model.requests.length;
		await sleep(700);
		await kill(box.start(process.execPath, [PO, "calendar", "tick"]), () => box.model.requests.length > from, delay);
		// Pi's own locks would keep it from starting until they are ten seconds old.
		for (const lock of globSync(box.path("~/.pi/agent/*.lock"))) rmSync(lock, { recursive: true });
	}
	const last = await box.po(["calendar", "tick"]);
	expect(last.code, last.stdout + last.stderr).toBe(0);
	const { events } = JSON.parse(box.read("~/.po/calendar/events.json"));
	expect(events.map(({ prompt }) => prompt)).toEqual(expect.arrayContaining(acknowledged));
	expect([box.model.requests.length > 0, repeated(box.model.requests.map(({ user }) => user))]).toEqual([true, []]);
	expect(await box.po(["calendar", "history"])).toMatchObject({
		code: 0,
		stdout: expect.not.stringContaining("running"),
	});
});

test("plugin cache: an entry is whole or absent", async () => {
	const box = await sandbox();
	const remote = await startGitServer(box);
	const online = { env: { PI_OFFLINE: "" } };
	box.write({
		"~/.po/domains.yaml": {
			plugins: { entries: { kit: { source: "url", url: remote.url } } },
			domains: { default: { plugins: ["kit"] } },
		},
	});
	for (const [round, delay] of DELAYS.entries()) {
		remote.commit(
			Object.fromEntries(
				Array.from({ length: 60 }, (_, n) => [`skills/s${n}/SKILL.md`, skill(`s${n}`, `Round ${round}.`)]),
			),
		);
		const before = remote.connections;
		await kill(box.start(process.execPath, [PO, "sync"], online), () => remote.connections > before, delay);
		const found = globSync("*/**/SKILL.md", { cwd: box.path("~/.po/plugin-cache") });
		const rounds = new Set(found.map((name) => /Round \d/.exec(box.read(`~/.po/plugin-cache/${name}`))[0]));
		expect([
			[0, 0],
			[60, 1],
		]).toContainEqual([found.length, rounds.size]);
	}
	expect((await box.request([], online)).skills).toHaveLength(60);
});

test("eight Pi processes on one home lose nothing, and fire each event once", async () => {
	const box = await sandbox({
		"~/.po/modes.yaml": {
			default: { packages: ["calendar", "goal", "file-edit", "log", { name: "task", config: { shared: true } }] },
		},
	});
	const names = [..."abcdefgh"];
	const all = names.map((name) => {
		box.model.track(
			`Work ${name}`,
			calls(
				...[1, 2, 3, 4, 5].flatMap((n) => [
					["task", { action: "upsert", subject: name + n }],
					["write", { path: name + n, content: "same" }],
				]),
			),
		);
		return box.rpc();
	});
	await Promise.all(
		all.map((pi, index) =>
			pi.prompt(`/calendar create --at +3s --prompt event-${index}`).then(() => pi.prompt(`Work ${names[index]}`)),
		),
	);
	await expect.poll(async () => (await all[0].prompt("/calendar history")).match(/completed/g)?.length).toBe(8);
	expect(box.model.requests.map(({ user }) => user).sort()).toEqual(names.map((_, index) => `event-${index}`));
	expect((await all[7].prompt("/tasks")).split("\n")).toHaveLength(40);
	expect(all.flatMap((pi) => pi.ui("notify")).filter(({ notifyType }) => notifyType !== "info")).toEqual([]);
});
