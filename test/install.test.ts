import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, globSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run } from "./features/team/support.ts";
import { calls, PI, ROOT, twoDomains } from "./support/index.ts";
import { startRegistry } from "./support/registry.ts";

/** Installs `source` as a user would, with install scripts off unless told, and runs a scoped session on it. */
async function installAndRun(box, source, scripts = false) {
	const env = {
		PI_OFFLINE: "",
		npm_config_registry: await startRegistry(box),
		npm_config_ignore_scripts: String(!scripts),
	};
	expect(await box.pi(["install", source], { env })).toMatchObject({ code: 0 });
	expect((await box.request(["--domains", "a"])).skills).toEqual(["apple"]);
	expect((await box.pi(["--explain", "--domains", "b"])).stdout).toContain("berry");
}

test("installs from a packed tarball, whose po finds Pi on PATH", { timeout: 180_000 }, async () => {
	const box = await twoDomains({ packages: [] });
	const { stdout } = await box.run("npm", ["pack", "--silent", "--pack-destination", box.root], { cwd: ROOT });
	await installAndRun(box, `npm:po-pack@file:${join(box.root, stdout.trim())}`);

	expect(box.read("~/.pi/agent/npm/node_modules/po-pack/dist/extensions/main.cjs")).toContain("po-selection");

	box.model.track("Help", calls(["bash", { command: "echo $((6 * 7))", interactive: true }]), ({ result }) => result);
	box.model.script.push(run({ task: "Help" }));
	await box.request([], {}, "/method delegate it");
	expect(box.model.last.user).toMatch(/completed.*42/s);

	mkdirSync(join(box.root, "bin"));
	symlinkSync(PI, join(box.root, "bin/pi"));
	const po = box.path("~/.pi/agent/npm/node_modules/.bin/po");
	const listed = await box.run(po, ["plugins"], { env: { PATH: `${box.root}/bin:${box.env.PATH}` } });
	expect(listed.stdout).toContain("alpha");
});

test.each([false, true])(
	"installs from a Git URL, and builds its bundle, with scripts on: %s",
	{ timeout: 180_000 },
	async (scripts) => {
		const box = await twoDomains({ packages: [] });
		const clone = join(box.root, "served/me/po-pack.git");
		const git = (cwd, ...args) => execFileSync("git", args, { cwd, env: box.env, encoding: "utf8" });
		const files = git(ROOT, "-c", "safe.directory=*", "ls-files", "-zco", "--exclude-standard").split("\0");
		for (const file of files.filter(Boolean)) cpSync(join(ROOT, file), join(clone, file));
		// The loopback registry repacks each dependency, so the lock file's checksums cannot match.
		const lock = JSON.parse(readFileSync(join(clone, "package-lock.json"), "utf8"));
		for (const entry of Object.values(lock.packages)) delete entry.integrity;
		box.write({ [join(clone, "package-lock.json")]: lock });
		git(clone, "init", "-q");
		git(clone, "add", ".");
		git(clone, "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Pack");

		const daemon = createServer({ pauseOnConnect: true }, (socket) => {
			const args = ["daemon", "--inetd", "--export-all", `--base-path=${box.root}/served`];
			box.start("git", args, { stdio: [socket, socket, "ignore"] }).on("exit", () => socket.destroy());
		});
		await once(daemon.listen(0, "127.0.0.1"), "listening");
		box.cleanups.push(() => void daemon.close());
		await installAndRun(box, `git:git://127.0.0.1:${daemon.address().port}/me/po-pack.git`, scripts);
		expect(globSync("git/**/po-pack/dist/extensions/main.cjs", { cwd: box.path("~/.pi/agent") })).toHaveLength(1);
	},
);

test("installs from a local folder", async () => {
	await installAndRun(await twoDomains({ packages: [] }), ROOT);
});
