import { chmodSync, globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run } from "../features/team/support.ts";
import { calls, ROOT, sandbox, toolsOf } from "../support/index.ts";

test("a terminal backend that loads but cannot spawn fails only interactive runs, and names the fix", async () => {
	const box = await sandbox({
		"~/break.cjs": `const { dlopen } = process;
			process.dlopen = (module, path, ...rest) => {
				dlopen(module, path, ...rest);
				if (path.endsWith("pty.node")) module.exports = { fork() { throw new Error("posix_spawnp failed."); } };
			};`,
	});
	const { call } = toolsOf(box, box.rpc([], { env: { NODE_OPTIONS: `--require ${box.path("~/break.cjs")}` } }));
	expect(await call("bash", { command: "true", interactive: true })).toMatch(/posix_spawnp failed.*Reinstall/s);
	expect(await call("bash", { command: "echo fine" })).toBe("fine\n");
	expect(await call("runs", { action: "list" })).not.toContain("running");
});

test("no source file imports SQLite, and the features that store things work in a Node without it", async () => {
	const sources = globSync("{extensions,native,commands}/**/*.{ts,js}", { cwd: ROOT });
	expect(sources).toContain("extensions/main.ts");
	expect(sources.filter((file) => /["'](?:node|bun):sqlite/.test(readFileSync(join(ROOT, file), "utf8")))).toEqual([]);

	const box = await sandbox();
	box.env.NODE_OPTIONS = "--no-experimental-sqlite";
	expect((await box.run(process.execPath, ["-e", 'require("node:sqlite")'])).code).toBe(1);
	box.model.track("Help", "Helped.");
	box.model.script.push(
		calls(["write", { path: "a.txt", content: "x" }], ["task", { action: "upsert", tasks: [{ subject: "Design" }] }]),
		run({ task: "Help" }),
	);
	const { stdout, stderr } = await box.pi(["-p", "go", "/edits", "/tasks"]);
	expect(stdout + stderr).toMatch(/a\.txt.*Design/s);
	expect(box.model.last.users.join()).toContain("Helped.");
	expect((await box.explain()).diagnostics).toEqual([]);
});

test("bash works where a child's input is a plain stream with no unref, as in Pi's compiled binary", async () => {
	const box = await sandbox({
		"~/plain.cjs": `const { prototype } = require("node:child_process").ChildProcess, { spawn } = prototype;
			prototype.spawn = function (options) {
				const result = spawn.call(this, options);
				const unref = this.unref.bind(this), { stdin } = this;
				if (!stdin) return result;
				this.unref = () => { stdin._handle?.unref(); unref(); };
				stdin.ref = stdin.unref = undefined;
				return result;
			};`,
	});
	const { call } = toolsOf(box, box.rpc([], { env: { NODE_OPTIONS: `--require ${box.path("~/plain.cjs")}` } }));
	expect(await call("bash", { command: "echo fine" })).toBe("fine\n");
});

test("a recorder that dies is named as the stage that failed, with what it said", async () => {
	const box = await sandbox({
		"~/.po/bin/record": "#!/bin/sh\necho 'Device busy' >&2; exit 1\n",
		"~/.po/config.yaml": { voice: { recorder: { binary: "bin/record" }, adapters: { command: { binary: "true" } } } },
	});
	chmodSync(box.path("~/.po/bin/record"), 0o755);
	const pi = box.rpc([], { answer: () => null });
	await pi.prompt("/voice");
	await expect.poll(() => pi.ui("notify").at(-1)?.message).toMatch(/^Recorder: .*Device busy/);
	expect([pi.ui("set_editor_text"), box.model.requests]).toEqual([[], []]);
});
