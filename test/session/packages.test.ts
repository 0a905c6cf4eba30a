import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startGitServer } from "../support/git-server.ts";
import { names, ROOT, sandbox, skill, toolsOf } from "../support/index.ts";
import { startRegistry } from "../support/registry.ts";

const extension = (tool, more = "") => `import { Type } from "typebox";
export default function (pi: any): void {
	let started = false;
	pi.on("session_start", () => { started = true; });
	pi.registerTool({ name: "${tool}", label: "t", description: "A tool.", parameters: Type.Object({}),
		execute: async () => ({ content: [{ type: "text", text: "${tool} " + started }] }) });
	${more}
}`;
const modes = (...packages) => ({
	"~/.po/modes.yaml": { layers: { l: { packages } }, majorMode: { copilot: [], rich: ["l"] } },
});
const RICH = ["--major-mode", "rich"];
const declared = ({ body }) => body.tools.map((tool) => tool.function.name);

test("a package loads only in its modes, and a switch keeps the conversation", async () => {
	const box = await sandbox({
		...modes("./pack"),
		"~/.po/pack/extensions/x.ts": extension("extra"),
		"~/.po/pack/skills/s/SKILL.md": skill("packed"),
	});
	const { pi, call } = toolsOf(box);
	await pi.prompt("remember me");
	expect(declared(box.model.last)).not.toContain("extra");
	await pi.prompt("/mode rich");
	expect(await call("extra", {})).toBe("extra true");
	expect(JSON.stringify(box.model.last.body)).toMatch(/Does packed.*remember me|remember me.*Does packed/);
	const { messages } = await pi.send({ type: "get_fork_messages" });
	await pi.send({ type: "fork", entryId: messages[0].entryId });
	await pi.prompt("/mode rich");
	await pi.prompt("/mode copilot");
	await pi.prompt("again");
	expect(declared(box.model.last)).not.toContain("extra");
	expect((await box.explain(RICH)).packages[0].tokens).toBeGreaterThan(10);
});

test("a package's provider can be chosen at launch, and is back when the session resumes", async () => {
	const box = await sandbox(modes("./p.ts"));
	const models = [
		{
			id: "own",
			name: "own",
			input: ["text"],
			contextWindow: 100000,
			maxTokens: 100,
			cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
		},
	];
	const provider = JSON.stringify({ baseUrl: box.model.url, api: "openai-completions", apiKey: "none", models });
	box.write({ "~/.po/p.ts": extension("extra", `pi.registerProvider("mine", ${provider});`) });
	await expect(box.request(["--model", "mine/own"])).rejects.toThrow(/not found/);
	expect((await box.request([...RICH, "--model", "mine/own"])).body.model).toBe("own");
	const resumed = await box.request(["--continue"]);
	expect([resumed.body.model, declared(resumed).includes("extra")]).toEqual(["own", true]);
});

test("launch installs required npm and Git packages under ~/.po/runtime, and sync updates them", async () => {
	const manifest = (version) => ({ name: "pi-thing", version, pi: { extensions: ["x.ts"] } });
	const box = await sandbox({
		"~/v1/package.json": manifest("1.0.0"),
		"~/v1/x.ts": extension("first"),
		"~/v2/package.json": manifest("2.0.0"),
		"~/v2/x.ts": extension("second"),
	});
	const published = [box.path("~/v1")];
	const online = { env: { PI_OFFLINE: "" } };
	// Were the repository's own registry asked, it would know of no update.
	box.write({
		"~/.npmrc": `audit=false\nregistry=${await startRegistry(box, published)}`,
		".npmrc": `registry=${await startRegistry(box, [...published])}`,
		"package.json": {},
	});
	const remote = await startGitServer(box);
	remote.commit({ "extensions/x.ts": extension("cloned") });
	box.write(modes("pi-thing", `git:${remote.url}`, { name: "npm:pi-absent", optional: true }));
	const settings = box.read("~/.pi/agent/settings.json");
	expect((await box.po(["sync", "--check"], online)).code).toBe(1);
	await box.explain(RICH, online);
	await box.request([], online);
	expect(existsSync(box.path("~/.po/runtime"))).toBe(false);
	const request = await box.request(RICH, online);
	expect([declared(request), request.stderr]).toEqual([
		expect.arrayContaining(["first", "cloned"]),
		expect.not.stringContaining("absent"),
	]);
	published.push(box.path("~/v2"));
	expect(await box.po(["sync"], online)).toMatchObject({ code: 0, stdout: expect.stringContaining("2.0.0") });
	expect(declared(await box.request(RICH))).toContain("second");
	expect(box.read("~/.pi/agent/settings.json")).toBe(settings);
}, 90_000);

test("a clash, a broken package and a missing one are reported, and the session works", async () => {
	const command = 'pi.registerCommand("hello", { handler() {} });';
	const box = await sandbox({
		...modes("./p.ts", "./broken.ts", "./gone.ts", "npm:pi-absent"),
		"~/.po/p.ts": extension("extra", command),
		"~/.po/broken.ts": extension("half", 'throw new Error("boom");'),
		"~/.pi/agent/extensions/own.ts": extension("extra", command),
	});
	const request = await box.request(RICH);
	for (const text of [
		"own.ts has the tool extra too",
		"has /hello too",
		"pi config",
		"failed to load: boom",
		"It is missing",
		"not installed",
	])
		expect(request.stderr).toContain(text);
	expect(declared(request)).not.toContain("half");
});

test("an untrusted repository's package does not run", async () => {
	const box = await sandbox({
		".po/modes.yaml": { layers: { l: { extensions: ["x.ts"] } }, majorMode: { copilot: ["l"] } },
		"x.ts": extension("extra"),
	});
	expect(declared(await box.request())).not.toContain("extra");
	expect(declared(await box.request(["--approve"]))).toContain("extra");
});

test.each(["~/.po/user.ts", "~/.pi/agent/extensions/user.ts"])("the API serves an extension at %s", async (path) => {
	const source = `import { withPo } from ${JSON.stringify(join(ROOT, "extensions/api.ts"))};
${extension(
	"extra",
	`withPo(pi, (po) => {
		const heard = [];
		po.onChange(({ selection }) => heard.push(selection.minorModes.join() + "|" + selection.workspace));
		po.registerMinorMode({ name: "terse", description: "Short.", prompt: "Be terse.", tools: ["extra"] });
		po.registerGuide({ name: "my-guide", description: "Mine.", path: "/guide.md" });
		pi.registerCommand("peek", { handler: async (_, ctx) => ctx.ui.notify(JSON.stringify({ ...po.snapshot(), heard,
			frozen: Object.isFrozen(po.snapshot().selection.domains), modes: [...(await po.loadConfig(ctx)).modes.majorModes.keys()] })) });
	});`,
)}`;
	const box = await sandbox({
		...modes("help", { name: "./user.ts", optional: true, config: { size: 3 } }),
		[path]: source,
		".po/workspaces.yaml": { workspaces: [{ name: "Shop", metadata: { id: 7 } }] },
	});
	const pi = box.rpc([...RICH, "--approve"]);
	const state = async () => {
		await pi.prompt("hi");
		return [JSON.stringify(box.model.last.body).includes("Be terse."), declared(box.model.last).includes("extra")];
	};
	expect(await state()).toEqual([false, false]);
	await pi.prompt("/po minor terse");
	expect([await state(), pi.status()]).toEqual([[true, true], expect.stringContaining("terse")]);
	expect(JSON.parse(await pi.prompt("/peek"))).toMatchObject({
		packageConfig: { [box.path("~/.po/user.ts")]: { size: 3 } },
		workspaceMetadata: { id: 7 },
		heard: ["|Shop", "terse|Shop"],
		frozen: true,
		modes: ["copilot", "rich"],
	});
	await pi.prompt("/po help");
	await pi.prompt("hi");
	await pi.close();
	const { body } = await box.request(["--continue", "--approve"]);
	expect(JSON.stringify(body)).toMatch(/Be terse.*po-author-hooks.*my-guide|po-author-hooks.*my-guide.*Be terse/);
	expect(names((await box.explain()).packages)).toEqual([]);
});

test("a package that leaves takes its tool restrictions with it", async () => {
	const lock = 'pi.registerCommand("lock", { handler: () => pi.setActiveTools(["read", "ls"]) });';
	const box = await sandbox({ ...modes("./p.ts"), "~/.po/p.ts": extension("extra", lock) });
	const pi = box.rpc(RICH);
	for (const text of ["/lock", "hi", "/mode copilot", "hi"]) await pi.prompt(text);
	expect(box.model.requests.map((request) => declared(request).sort())).toEqual([
		["ls", "read"],
		["bash", "edit", "read", "write"],
	]);
});
