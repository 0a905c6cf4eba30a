import { execFileSync } from "node:child_process";
import { globSync, statSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { calls, PI, sandbox } from "../support/index.ts";
import { rpcClient } from "../support/rpc.ts";
import { toolsOf } from "../support/tools.ts";

const FILES = {
	"a.txt": "one\n",
	"~/.po/modes.yaml": {
		default: {
			packages: [
				"read",
				"edit",
				"file-edit",
				"runner",
				"goal",
				"log",
				"team",
				"workflow",
				"calendar",
				"author",
				{ name: "task", config: { shared: true } },
			],
		},
	},
	"~/.po/workflows/w.workflow.yml": { jobs: { a: { steps: [{ run: "echo ran >> log" }] } } },
};

/** A home in which each store has something. */
async function usedHome() {
	const box = await sandbox(FILES);
	box.model.script.push(
		calls(["task", { action: "upsert", subject: "Old task" }], ["goal_complete", { summary: "Done." }]),
	);
	await box.pi([
		"-p",
		"/goal Old goal",
		"/calendar create --every 1d --prompt Old",
		"/calendar run Old",
		"/workflow run w",
	]);
	return box;
}
const stateOf = (box) =>
	globSync("**/*.json", { cwd: box.path("~/.po") })
		.sort()
		.map((name) => [name, box.read(`~/.po/${name}`)]);

/** A full disk sends no signal, and the limit that stands in for it does. */
const IGNORE_SIGNAL = 'data:text/javascript,process.on("SIGXFSZ", () => {})';
const FAULTS = {
	// No file can grow, which is what a full disk means to a program. Pipes are not affected.
	"a full disk": () => ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh"],
	"a read-only home": (box) => {
		const chmod = (mode) => execFileSync("chmod", ["-R", mode, box.path("~/.po")]);
		chmod("a-w");
		box.cleanups.push(() => void chmod("u+w"));
		return process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] : ["env"];
	},
};

test.each(Object.keys(FAULTS))(
	"with %s, the session goes on, what cannot be saved says so, and nothing stored is harmed",
	async (fault) => {
		const box = await usedHome();
		const before = stateOf(box);
		const [program, ...args] = FAULTS[fault](box);
		const { pi, call } = toolsOf(
			box,
			rpcClient(
				box.start(program, [
					...args,
					process.execPath,
					"--import",
					IGNORE_SIGNAL,
					PI,
					"--mode",
					"rpc",
					"--no-session",
				]),
			),
		);
		const cause = /EFBIG|EACCES/;
		expect(await call("bash", { command: "echo fine" })).toContain("fine");
		expect(await call("task", { action: "upsert", subject: "New" })).toMatch(cause);
		expect(await call("task", { action: "list" })).toBe("#1 [pending] Old task");
		for (const command of ["/calendar create --every 1d --prompt New", "/calendar cancel Old", "/workflow run w"])
			expect(await pi.prompt(command)).toMatch(cause);
		await call("edit", { path: "a.txt", edits: [{ oldText: "one", newText: "two" }] });
		expect(box.read("a.txt")).toBe(fault === "a full disk" ? "one\n" : "two\n");
		box.model.script.push(calls(["goal_complete", { summary: "Done." }]));
		await pi.prompt("/goal New goal");
		await expect.poll(() => box.model.last.result).toBe("The goal is complete.");
		expect(
			pi
				.ui("notify")
				.map(({ message }) => message)
				.join(),
		).toContain("The goal history cannot be saved");
		expect([stateOf(box), box.read("log"), pi.events.filter(({ type }) => type === "extension_error")]).toEqual([
			before,
			"ran\n",
			[],
		]);
	},
);

test.each([
	["tasks/*.json", "/tasks clear"],
	["calendar/events.json", "/calendar create --every 1d --prompt New"],
	["calendar/*/history.json", "/calendar history"],
	["workflow-runs/*/*/_po/run.json", "/workflow resume"],
	["workflow-runs/*/*/_po/jobs/a.json", "/workflow resume"],
	["goals/*/*.json", "/goal history"],
])("a truncated %s is reported and kept, and the rest of the session works", async (pattern, command) => {
	const box = await usedHome();
	const path = box.path(`~/.po/${globSync(pattern, { cwd: box.path("~/.po") })[0]}`);
	truncateSync(path, statSync(path).size >> 1);
	const damaged = box.read(path);
	const pi = box.rpc();
	expect(await pi.prompt(command)).toContain(path);
	await pi.prompt("hi");
	expect([box.model.last.user, box.read(path), box.read("log")]).toEqual(["hi", damaged, "ran\n"]);
});
