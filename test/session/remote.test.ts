import { once } from "node:events";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { startGitServer } from "../support/git-server.ts";
import { messages, PI, sandbox, skill } from "../support/index.ts";
import { startRegistry } from "../support/registry.ts";

const ONLINE = { env: { PI_OFFLINE: "" } };
const domains = (source, more = {}) => ({
	"~/.po/domains.yaml": {
		plugins: { entries: { kit: source }, ...more },
		domains: { default: {}, a: { plugins: ["kit"] } },
	},
});
const entries = (box) =>
	existsSync(box.path("~/.po/plugin-cache"))
		? readdirSync(box.path("~/.po/plugin-cache")).filter((name) => !name.startsWith("."))
		: [];

async function gitBox(files = { "skills/one/SKILL.md": skill("one") }) {
	const box = await sandbox();
	const remote = await startGitServer(box);
	const sha = remote.commit(files);
	box.write(domains({ source: "url", url: remote.url }));
	return { box, remote, sha, start: () => box.request(["--domains", "a"], ONLINE) };
}

test("a Git plugin is fetched once, only when selected, and then works offline", async () => {
	const { box, remote, start } = await gitBox();
	await box.request([], ONLINE);
	expect(messages((await box.explain(["--domains", "a"], ONLINE)).diagnostics)).toContain("has not been fetched");
	expect((await box.request(["--domains", "a"])).stderr).toContain("has not been fetched");
	expect(remote.connections).toBe(0);
	expect(await start()).toMatchObject({
		system: expect.stringContaining("Does one."),
		stderr: "po: Fetching kit (1 of 1)…\n",
	});
	remote.stop();
	expect(await start()).toMatchObject({ system: expect.stringContaining("Does one."), stderr: "" });
});

test("ref, sha and a subfolder are honoured, also from a marketplace, and a new descriptor fetches anew", async () => {
	const { box, remote, sha, start } = await gitBox({
		"p/kit/skills/one/SKILL.md": skill("one", "First."),
		"other/big.txt": "x",
	});
	remote.commit({ "p/kit/skills/one/SKILL.md": skill("one", "Second.") });
	remote.git("tag", "v2");
	remote.commit({ "p/kit/skills/one/SKILL.md": skill("one", "Third.") });
	box.write({ "~/.po/domains.yaml": { plugins: { roots: ["m"] }, domains: { a: { plugins: ["kit"] } } } });
	for (const [pin, text] of [
		[{ sha, ref: "v2" }, "First."],
		[{ ref: "v2" }, "Second."],
		[{}, "Third."],
	]) {
		const source = { source: "git-subdir", url: remote.url, path: "./p/kit", ...pin };
		box.write({ "~/.po/m/.claude-plugin/marketplace.json": { name: "m", plugins: [{ name: "kit", source }] } });
		expect((await start()).system).toContain(text);
	}
	expect(entries(box).map((entry) => readdirSync(box.path(`~/.po/plugin-cache/${entry}/files`)))).toEqual([
		["p"],
		["p"],
		["p"],
	]);
});

test("a github source means that repository on GitHub", async () => {
	const { box, remote, start } = await gitBox();
	box.write({
		...domains({ source: "github", repo: "org/kit" }),
		"~/.gitconfig": `[url "${remote.url}"]\ninsteadOf = https://github.com/org/kit.git\n`,
	});
	expect((await start()).system).toContain("Does one.");
});

test("a killed fetch leaves no entry, and concurrent ones leave one", async () => {
	const { box, remote, start } = await gitBox();
	remote.stalls = true;
	const child = box.start(process.execPath, [PI, "-p", "hi", "--domains", "a"], { ...ONLINE, stdio: "ignore" });
	await expect.poll(() => remote.connections, { timeout: 10_000 }).toBe(1);
	child.kill("SIGKILL");
	await once(child, "close");
	expect(entries(box)).toEqual([]);
	remote.stalls = false;
	const all = await Promise.all([start(), start(), start()]);
	expect(all.map(({ stderr }) => stderr).join("")).not.toContain("Could not");
	expect(box.model.requests.map(({ system }) => system.includes("Does one."))).toEqual([true, true, true]);
	expect(entries(box)).toHaveLength(1);
});

test("an npm plugin comes with its dependencies, and no script of either runs", async () => {
	const box = await sandbox();
	const scripts = Object.fromEntries(
		["preinstall", "postinstall", "prepare"].map((name) => [name, `touch ${box.path("ran")}`]),
	);
	box.write({
		"~/kit/package.json": { name: "@org/kit", version: "1.0.0", scripts, dependencies: { dep: "1" } },
		"~/kit/skills/one/SKILL.md": skill("one"),
		"~/dep/package.json": { name: "dep", version: "1.0.0", scripts },
	});
	const registry = await startRegistry(box, [box.path("~/kit"), box.path("~/dep")]);
	box.write(domains({ source: "npm", package: "@org/kit", version: "^1", registry }));
	expect((await box.request(["--domains", "a"], ONLINE)).system).toContain("Does one.");
	expect([
		existsSync(box.path("ran")),
		existsSync(box.path(`~/.po/plugin-cache/${entries(box)}/files/node_modules/dep`)),
	]).toEqual([false, true]);
});

test.each([
	[{ source: "url", url: "--upload-pack=touch x" }, "looks like a Git option"],
	[{ source: "github", repo: "a/b", ref: "--force" }, "looks like a Git option"],
	[{ source: "url", url: "ext::sh -c id" }, "it needs owner/repo"],
	[{ source: "github", repo: "a/b", sha: "abc123" }, "full commit ID"],
	[{ source: "git-subdir", url: "a/b", path: "../up" }, "leaves its repository"],
	[{ source: "npm", package: "../folder" }, "no package name"],
	[{ source: "npm", package: "a", version: "github:a/b" }, "no version"],
	[{ source: "archive", url: "x" }, 'kind "archive"'],
	[{ source: "command", command: "x" }, 'kind "command"'],
])("the source %j is refused", async (source, message) => {
	const box = await sandbox({
		"~/.po/domains.yaml": { plugins: { roots: ["m"] }, domains: { default: { plugins: ["kit"] } } },
		"~/.po/m/.claude-plugin/marketplace.json": { name: "m", plugins: [{ name: "kit", source }] },
	});
	expect(messages((await box.loadout()).diagnostics)).toContain(message);
});

test("a link out of a fetched plugin is refused, and so is a missing branch, with the session working", async () => {
	const { box, remote, start } = await gitBox();
	box.write({ "~/private/SKILL.md": skill("private") });
	symlinkSync(box.path("~/private"), box.path("~/remote/org/kit/skills/leak"));
	remote.commit({});
	const { system, stderr } = await start();
	expect([system.includes("Does one."), system.includes("Does private."), stderr]).toEqual([
		true,
		false,
		expect.stringContaining("leads outside"),
	]);
	box.write(domains({ source: "url", url: remote.url, ref: "nope" }));
	expect((await start()).stderr).toMatch(/Could not fetch "kit".*remote ref nope/);
});

test("sync fetches and updates for every domain, and --check only reports", async () => {
	const { box, remote, start } = await gitBox();
	const settings = box.read("~/.pi/agent/settings.json");
	const sync = (...args) => box.po(["sync", ...args], ONLINE);
	expect(await sync("--check")).toMatchObject({ code: 1, stdout: expect.stringContaining("plugin kit: Not fetched") });
	expect([remote.connections, readdirSync(box.path("~/.po"))]).toEqual([0, ["domains.yaml"]]);
	expect(await sync()).toMatchObject({ code: 0, stdout: expect.stringContaining("Fetched") });
	expect((await sync("--check")).code).toBe(0);
	remote.commit({ "skills/two/SKILL.md": skill("two") });
	expect((await start()).system).not.toContain("Does two.");
	expect((await sync()).stdout).toContain("Updated");
	remote.stop();
	expect(await sync()).toMatchObject({ code: 0, stdout: expect.stringContaining("Kept") });
	expect((await start()).system).toContain("Does two.");
	expect(box.read("~/.pi/agent/settings.json")).toBe(settings);
});
