import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { sandbox, toolsOf } from "../support/index.ts";

const TESTS = 'const { test } = require("node:test"); for (let i = 0; i < 50; i++) test("adds case " + i, () => {});';

test("a compiler or test runner that never ran shows its exit code and what the shell said", async () => {
	const box = await sandbox({ "bin/tsc": "#!/bin/sh\nexit 3\n" });
	chmodSync(box.path("bin/tsc"), 0o755);
	const { call } = toolsOf(box);
	for (const command of ["missing/tsc --noEmit", "missing/pytest -v"])
		expect(await call("bash", { command })).toMatch(/missing\/\w+: No such file.*exited with code 127$/s);
	expect(await call("bash", { command: "bin/tsc --noEmit" })).toMatch(/exited with code 3$/);
});

test("an exception outside any test survives the filter that drops the passing ones", async () => {
	const box = await sandbox({ "n.js": `${TESTS} setTimeout(() => { throw new Error("stray failure"); }, 200);` });
	const result = await toolsOf(box).call("bash", { command: "node --test --test-reporter=spec n.js" });
	expect(result).toMatch(/stray failure.*Left out \d+ lines.*exited with code 1$/s);
	expect(result).not.toContain("adds case 25");
});

test("a file and a pipe get every byte of a command whose output is otherwise filtered", async () => {
	const raw = `${Array.from({ length: 50 }, (_, n) => `a.py::test_${n} \x1b[32mPASSED\x1b[0m [ 50%]\r\n`).join("")}50 passed\n`;
	const box = await sandbox({ raw, pytest: "#!/bin/sh\ncat raw\n" });
	chmodSync(box.path("pytest"), 0o755);
	const { call } = toolsOf(box);
	expect(await call("bash", { command: "./pytest -v" })).toContain("Left out");
	await call("bash", { command: "./pytest -v > file" });
	await call("bash", { command: "./pytest -v | tee piped" });
	expect([box.read("file"), box.read("piped")]).toEqual([raw, raw]);
});
