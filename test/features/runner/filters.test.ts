import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { applyFilter } from "../../../extensions/features/runner/filters/filter.ts";
import { recognise } from "../../../extensions/features/runner/filters/recognise.ts";
import { FILTERS } from "../../../extensions/features/runner/filters/rules.ts";
import { ROOT, sandbox, toolsOf } from "../../support/index.ts";
import { startRegistry } from "../../support/registry.ts";

const fixture = (name) => readFileSync(join(import.meta.dirname, "fixtures", `${name}.txt`), "utf8");

test.each([
	["pytest", "python3 -m pytest -v", "41 passed", ["test_broken FAILED", "assert (1 + 1) == 3", "quoted PASSED"]],
	["cargo", "cargo +stable test", "41 passed", ["test broken ... FAILED", "right: 3", "test quoted ... ok"]],
	["go", "CGO_ENABLED=0 go test -v ./...", "ok ", ["=== RUN   TestBroken", "got 2, want 3", "--- FAIL: TestBroken"]],
	["jest", "npx jest --verbose 2>&1", "41 passed", ["✕ broken", "expected 3", "✓ quoted"]],
])("%s: passing tests go, and the summary and every failure line stay", (name, command, summary, failures) => {
	const filter = recognise(command, "/");
	const passing = applyFilter(filter, fixture(`${name}.pass`), false);
	expect(passing.text).toContain(summary);
	expect(passing.text).not.toMatch(/adds.?case/i);
	expect(passing.dropped).toBeGreaterThanOrEqual(41);
	expect(countTokens(passing.text)).toBeLessThan(countTokens(fixture(`${name}.pass`)) * 0.25);
	const { text } = applyFilter(filter, fixture(`${name}.fail`), true);
	for (const line of failures) expect(text).toContain(line);
});

test.each([
	"pytest | tee log",
	"cd x && pytest",
	"pytest; ls",
	"pytest > out",
	"pytest &",
	"(pytest)",
	"! pytest",
	"echo pytest",
	"pytest 'unclosed",
	"cargo build",
	"npm test",
])("%s is not recognised", (command) => {
	expect(recognise(command, "/")).toBeUndefined();
});

test("a line that no filter knows is never dropped or reordered", async () => {
	const known = [" ✓ a", "✔ a (1ms)", "ok 1 - a", "=== RUN   A", "test a ... ok", "failures:", "", "  ---"];
	const lines = fc.array(
		fc.oneof(
			fc.constantFrom(...known),
			fc.nat().map((n) => `unknown ${n}`),
		),
	);
	const keepsUnknown = (filter, input, failed) => {
		const unknown = (all) => all.filter((line) => line.startsWith("unknown"));
		expect(unknown(applyFilter(filter, input.join("\n"), failed).text.split("\n"))).toEqual(unknown(input));
	};
	await fc.assert(fc.property(fc.constantFrom(...FILTERS), lines, fc.boolean(), keepsUnknown), {
		seed: 7,
		numRuns: 500,
	});
});

test("the real vitest, node --test, tsc and npm install are filtered through bash", { timeout: 120_000 }, async () => {
	const cases = `for (let i = 0; i < 100; i++) test("adds case " + i, () => {});
		test("broken", () => { console.log("a clue"); if (process.env.BREAK) throw new Error("expected 3"); });`;
	const box = await sandbox({
		"package.json": { type: "module", scripts: { test: "vitest run --reporter=verbose" } },
		"a.test.js": `import { test } from "vitest"; ${cases}`,
		"n.js": `import { test } from "node:test"; ${cases}`,
		"bad.ts": Array.from({ length: 20 }, (_, i) => `export const n${i}: number = "";`).join("\n"),
		"app/package.json": { dependencies: { yaml: "*", "@modelcontextprotocol/sdk": "*" } },
	});
	symlinkSync(join(ROOT, "node_modules"), box.path("node_modules"));
	const { call } = toolsOf(box, box.rpc([], { env: { npm_config_registry: await startRegistry(box) } }));
	const bash = (command) => call("bash", { command });

	for (const command of [
		"npm test",
		"node --test --test-reporter=spec n.js",
		"node --test --test-reporter=tap n.js",
	]) {
		const passing = await bash(command);
		const raw = box.read(/Full output: (.*)\]/.exec(passing)[1]);
		expect(passing).toMatch(/a clue.*101.*Left out \d+ lines/s);
		expect(countTokens(passing), passing).toBeLessThan(countTokens(raw) * 0.2);
		const failing = await bash(`BREAK=1 ${command}`);
		expect(failing).toMatch(/broken.*expected 3.*exited with code 1$/s);
		expect(failing).not.toContain("adds case 5");
	}
	expect(await bash("node --test n.js | cat")).toContain("adds case 5");
	const errors = await bash("npx tsc --pretty --noEmit --types '' bad.ts");
	expect([errors.match(/error TS2322/g).length, errors.includes("\x1b")]).toEqual([20, false]);
	const installed = await bash("npm install --prefix app --loglevel http --no-audit");
	expect(installed).toMatch(/added \d+ packages.*Left out \d+ lines/s);
});

test("failure lines survive even when a filtered result must be cut", async () => {
	const script =
		'console.log("FAILED test_a.py::early"); for (let i = 0; i < 5000; i++) console.log("chatter " + i); process.exitCode = 1';
	const box = await sandbox({ pytest: `#!/usr/bin/env node\n${script}` });
	const { call } = toolsOf(box);
	await call("bash", { command: "chmod +x pytest" });
	expect(await call("bash", { command: "./pytest" })).toMatch(/^FAILED test_a.*chatter 4999.*Cut 3001 earlier lines/s);
});

test.each([
	["pytest", "E   AssertionError: real cause\rtail", "real cause"],
	["pytest", "a.py::test_x WARNING: fell back PASSED", "fell back"],
	["go test", "    a_test.go:9: diff:\n        --- PASS: a (0.00s)\n        end", "--- PASS: a"],
])("%s keeps text that only looks like noise or is drawn over: %j", (command, output, kept) => {
	expect(applyFilter(recognise(command, "/"), output, false).text).toContain(kept);
});
