import { spawn } from "node:child_process";
import { statSync } from "node:fs";
import { uptime } from "node:os";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { HEAD_BYTES, RunLog, TAIL_BYTES } from "../../../extensions/features/runner/log.ts";
import { endTrees } from "../../../native/process-tree.js";
import { calls, isAlive, PI, toolsOf } from "../../support/index.ts";
import { rpcClient } from "../../support/rpc.ts";
import { FAMILY, idOf, runnerBox } from "./support.ts";

const allGone = (box) => expect.poll(() => box.pids().filter(isAlive)).toEqual([]);

test("a short command gives just what Pi's bash gives, to the model and to scripts", async () => {
	const box = await runnerBox();
	const code =
		'const { wall_time_seconds, ...rest } = await tools.bash({ command: "seq 90000; exit 3" }); return [rest.output.length, { ...rest, output: 0 }]';
	const results = async () => {
		const { together, call } = toolsOf(box);
		const commands = [
			"true",
			"echo é; exit 3",
			"nonesuch",
			"kill -9 $$",
			"cat",
			'echo "$P $PI_MODEL $PATH $PWD $SHLVL"',
			"seq 3000",
		];
		const texts = await together(...commands.map((command) => ["bash", { command }]), [
			"bash",
			{ command: "echo a; sleep 9", timeout: 0.5 },
		]);
		const scripted = (await call("codemode", { code })).split("\n").at(-1);
		return [...texts, scripted].map((text) => text.replace(/Full output: .*\]/, "LOG"));
	};
	box.settings({ shellCommandPrefix: "P=1", defaultTools: ["+codemode"] });
	const ours = await results();
	box.settings({ shellCommandPrefix: "P=1", defaultTools: ["+codemode"], packages: [] });
	expect(ours).toEqual(await results());
});

test("a timeout and an abort each end the whole tree", async () => {
	const box = await runnerBox();
	const { bash, pi } = box.open();
	expect(await bash(`${FAMILY}; sleep 300`, { timeout: 2 })).toBe("Command timed out after 2 seconds");
	expect([box.pids().length, box.pids().filter(isAlive)]).toEqual([4, []]);

	box.write({ pids: "" });
	box.model.script.push(calls(["bash", { command: `${FAMILY}; sleep 300` }]));
	const turn = pi.prompt("go");
	await expect.poll(box.pids).toHaveLength(4);
	await pi.send({ type: "abort" });
	await turn;
	expect(box.pids().filter(isAlive)).toEqual([]);
});

test("the call returns though a daemon keeps the pipe, lists what is left, and stop ends that", async () => {
	const box = await runnerBox();
	const { bash, runs, pi } = box.open();
	const result = await bash(`${FAMILY}\nwhile echo tick; do sleep 0.01; done & echo $! >> pids`);
	expect(result).toMatch(/Left running.*sleep 300 \(pid \d+\)/);
	expect(await runs("list")).toMatch(/exited with code 0.*left running/);
	expect([box.pids().filter(isAlive).length, pi.status("po-runs")]).toEqual([5, "1 running (/runs)"]);
	await runs("stop", idOf(result));
	expect([box.pids().filter(isAlive), pi.status("po-runs")]).toEqual([[], undefined]);
});

test.each([
	["quits", (pi) => pi.close()],
	["starts a new session", (pi) => pi.send({ type: "new_session" })],
	["gets SIGKILL", (pi) => pi.child.kill("SIGKILL")],
])("runs and leftovers end when Pi %s", async (_how, end) => {
	const box = await runnerBox();
	const { bash, pi } = box.open();
	await bash(FAMILY);
	await bash("echo $$ >> pids; exec env -i sleep 300", { background: true });
	await bash("trap '' HUP; echo $$ >> pids; echo up; sleep 300", { interactive: true });
	expect(box.pids().filter(isAlive)).toHaveLength(6);
	await end(pi);
	await allGone(box);
});

test("a command ends though Pi is killed in the instant that it starts", async () => {
	const box = await runnerBox();
	box.write({
		"~/.pi/agent/extensions/die.js": `import { ChildProcess } from "node:child_process";
			import { writeFileSync } from "node:fs";
			export default () => {
				const { spawn } = ChildProcess.prototype;
				ChildProcess.prototype.spawn = function (options) {
					const result = spawn.call(this, options);
					if (!options.args.join().includes("sleep 30")) return result;
					writeFileSync("pids", this.pid + "\\n");
					process.kill(process.pid, "SIGKILL");
				};
			};`,
	});
	box.model.script.push(calls(["bash", { command: "sleep 30" }]));
	await box.pi(["-p", "go"]);
	expect(box.pids()).toHaveLength(1);
	await allGone(box);
});

test("a stranger that has a run's old process ID is left alone", async () => {
	const stranger = spawn("sleep", ["300"], { detached: true, stdio: "ignore" });
	const tree = { mark: "<none>", pid: stranger.pid, started: uptime() };
	await endTrees(
		[
			{ ...tree, shell: "exited" },
			{ ...tree, shell: "running", started: uptime() - 60 },
		],
		0,
	);
	expect(isAlive(stranger.pid)).toBe(true);
	await endTrees([{ ...tree, shell: "running" }], 0);
	expect(isAlive(stranger.pid)).toBe(false);
});

test("a flood leaves a private, capped log with its start and its end", async () => {
	const box = await runnerBox();
	const result = await box.open().bash("echo first; yes 0123456789 | head -c 100000000; echo; echo last");
	const [, path] = /last\n\n\[Showing the last .* of 95.4MB. Log \(first 32 MiB and the end\): (.*)\]$/.exec(result);
	expect(box.read(path)).toMatch(/^first\n.*\[\d+ bytes of output are not kept\].*last\n$/s);
	expect(statSync(path).size).toBeLessThan(HEAD_BYTES + TAIL_BYTES + 100);
	expect([statSync(path).mode & 0o777, statSync(box.path("~/.po/runs")).mode & 0o777]).toEqual([0o600, 0o700]);
});

test("a log reads back any suffix of what was appended", async () => {
	const box = await runnerBox();
	let count = 0;
	const readsBack = (sizes, at) => {
		const log = new RunLog(box.path(`logs/${count++}`));
		const chunks = sizes.map((size, index) => Buffer.alloc(size, `${index}abcdef`));
		for (const chunk of chunks) log.append(chunk);
		log.close();
		const from = at % (log.size + 1);
		return log.read(from).equals(Buffer.concat(chunks).subarray(from));
	};
	await fc.assert(fc.property(fc.array(fc.nat((TAIL_BYTES * 1.2) | 0), { maxLength: 5 }), fc.nat(), readsBack), {
		seed: 8,
	});
});

test("a log that cannot be written gives a notice, and the command's output and code", async () => {
	const box = await runnerBox(60, {
		"~/.pi/agent/extensions/stay.js": 'export default () => void process.on("SIGXFSZ", () => {});',
	});
	const limited = ["-c", 'ulimit -f 4000; exec "$@"', "sh", process.execPath, PI, "--mode", "rpc", "--no-session"];
	const { call } = toolsOf(box, rpcClient(box.start("sh", limited)));
	expect(await call("bash", { command: "seq 2000000; exit 4" })).toMatch(
		/2000000\n\n\[.*could not be saved: EFBIG.*code 4$/s,
	);
	expect(await call("bash", { command: "echo fine" })).toBe("fine\n");
});

test("a wrong config value is an error that names it", async () => {
	await expect((await runnerBox("soon")).request()).rejects.toThrow(
		/modes\.yaml:\d+\): backgroundAfterSeconds must be a number above 0, not "soon"/,
	);
});
