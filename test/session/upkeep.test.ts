import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { FILESYSTEM_SERVER, names, openTerminal, sandbox, skill, twoDomains } from "../support/index.ts";

test("--emit-mcp writes the selected servers for Claude Code, with no secret in them", async () => {
	const box = await twoDomains();
	box.write({
		"~/.po/plugins/alpha/.mcp.json": {
			local: {
				command: "${CLAUDE_PLUGIN_ROOT}/run",
				args: ["${TOKEN}", "--api-key", "s3cret"],
				env: { A: "${TOKEN:-none}", B: "$5" },
				timeout: 5000,
			},
			web: { url: "${BASE}/mcp?token=s3cret", bearer_token_env_var: "TOKEN" },
		},
		"~/.pi/agent/mcp.json": {
			mcpServers: {
				own: {
					command: "x",
					args: [
						"--header",
						"Authorization: Bearer s3cret",
						"http://s3cret2@host",
						"Server=db;Password=s3cret",
						"--keyspace",
						"shop",
					],
					cwd: "/srv",
					env: { A: "$TOKEN", API_KEY: "s3cret", C: "!echo s3cret" },
				},
			},
		},
	});
	const emit = (folder) =>
		box.po(["--emit-mcp", folder, "--domains", "a,default"], { env: { TOKEN: "s3cret", BASE: "http://127.0.0.1" } });
	expect((await emit("out dir")).stdout).toContain("OWN_API_KEY");
	const text = box.read("out dir/mcp.json");
	expect(JSON.parse(text).mcpServers).toMatchObject({
		local: {
			type: "stdio",
			command: box.path("~/.po/plugins/alpha/run"),
			args: ["${TOKEN}", "--api-key", "${LOCAL_API_KEY}"],
			env: { A: "${TOKEN:-none}", B: "$5" },
			timeout: 5000,
		},
		web: { type: "http", url: "${BASE}/mcp?token=${WEB_TOKEN}", headers: { Authorization: "Bearer ${TOKEN:-}" } },
		own: { command: "sh", env: { A: "${TOKEN}", API_KEY: "${OWN_API_KEY}", C: "${OWN_C}" } },
	});
	expect([
		text.includes("s3cret"),
		text.includes('"sb"'),
		statSync(box.path("out dir/mcp.json")).mode & 0o777,
		box.starts(),
	]).toEqual([false, false, 0o600, []]);
	expect(text).toMatch(/OWN_PASSWORD}.*OWN_PASSWORD_2}.*"shop"/s);
	expect(await emit("~/.pi/agent")).toMatchObject({
		code: 1,
		stderr: expect.stringContaining("Choose another folder"),
	});
});

test("doctor passes a sound set-up, and says what is wrong with another", async () => {
	const box = await twoDomains();
	expect(await box.po(["doctor"])).toMatchObject({
		code: 0,
		stdout: expect.stringMatching(/feature runner: Ready.*server own.*0 errors, 0 warnings/s),
	});
	box.write({
		"~/.po/plugins/alpha/.mcp.json": { sa: { command: "no-such-program" } },
		"~/.po/plugins/beta/.mcp.json": "{",
		".po/config.yaml": "",
	});
	const { code, stdout } = await box.po(["doctor", "--domains", "a"]);
	for (const text of ["no-such-program was not found", "Invalid JSON", "/po trust"]) expect(stdout).toContain(text);
	expect([code, box.starts()]).toEqual([1, []]);
	box.write({ "~/.po/domains.yaml": "domain: {}" });
	expect((await box.po(["doctor"])).stdout).toMatch(/config: .*domains.yaml:1.*Did you mean/);
});

test("doctor --mcp records a cost that explain then gives, close to the real one", async () => {
	const box = await sandbox();
	const mcpServers = {
		files: { command: process.execPath, args: [FILESYSTEM_SERVER, box.repo], exposure: "direct" },
		dead: { command: "sh", args: ["-c", "echo why >&2"] },
		own: box.server("own"),
	};
	box.write({ "~/.pi/agent/mcp.json": { mcpServers } });
	expect((await box.explain()).tokens.unknown).toEqual(["files"]);
	expect((await box.po(["doctor", "--mcp"])).stdout).toMatch(
		/✗ server dead.*why.*✓ server files: \d+ tools.*✓ server own: 1 tool,/s,
	);
	expect(box.running()).toEqual([]);
	const recorded = (await box.explain()).mcp.find(({ name }) => name === "files");
	const pi = box.rpc();
	await pi.prompt("hi");
	const live = JSON.parse((await pi.prompt("/po explain --json")).replace(/^[^{]*/, "")).mcp.find(
		({ name }) => name === "files",
	);
	expect(recorded.tools).toBeGreaterThan(5);
	expect(Math.abs(recorded.tokens / live.tokens - 1)).toBeLessThan(0.1);
});

async function installed() {
	const box = await sandbox({
		"~/.claude/plugins/cache/m/review/1.0/skills/look/SKILL.md": skill("look"),
		"~/.codex/plugins/cache/c/design/2/skills/draw/SKILL.md": skill("draw"),
		"~/.pi/agent/skills/native/SKILL.md": skill("native"),
	});
	const install = (version) =>
		box.write({
			"~/.claude/plugins/installed_plugins.json": {
				version: 2,
				plugins: { "review@m": [{ installPath: box.path(`~/.claude/plugins/cache/m/review/${version}`) }] },
			},
		});
	install("1.0");
	box.write({ "~/.pi/agent/mcp.json": { mcpServers: { own: box.server("own") } } });
	return { ...box, install };
}

test("init proposes domains with costs for what is installed, turns none on, and they follow updates", async () => {
	const box = await installed();
	expect((await box.po(["init"])).stdout).toMatch(
		/review +1 skill.*\d+ tokens.*design.*pi-skills.*own +0 skills · 1 server/s,
	);
	expect(names((await box.explain()).skills)).toEqual(["native"]);
	box.write({ "~/.claude/plugins/cache/m/review/2.0/skills/see/SKILL.md": skill("see") });
	box.install("2.0");
	expect(names((await box.explain(["--domains", "review,design"])).skills)).toEqual(["draw", "see"]);
	expect(box.read("~/.po/domains.yaml")).toContain("# One name for several domains.");
});

test("in the TUI, init leads to a scoped session", async () => {
	const box = await installed();
	const terminal = openTerminal(box, [], { rows: 40 });
	await terminal.shows("po: copilot");
	terminal.submit("/po init");
	await terminal.shows("Add them, and edit");
	terminal.keys("Enter");
	await terminal.shows("Total:");
	terminal.keys("Space", "Down", "Down", "Space", "Enter");
	await terminal.shows("po: copilot · review");
	await expect.poll(() => box.running()).toEqual([]);
});

test("a workspace is chosen by flag or command, and its instructions reach the prompt", async () => {
	const workspaces = [
		{ name: "Web Shop", alias: "ws", instructions: "Sell things." },
		{ name: "Blog", instructions: "Write things." },
	];
	const box = await sandbox({ ".po/workspaces.yaml": { workspaces } });
	expect((await box.request(["--approve"])).system).not.toContain("things.");
	expect((await box.request(["--approve", "--workspace", "WS"])).system).toContain("<workspace>\nSell things.");
	await expect(box.request(["--workspace", "ws"])).rejects.toThrow("not trusted");
	const pi = box.rpc(["--approve"]);
	await pi.prompt("/po workspace web shop");
	expect(await pi.prompt("/po status")).toMatch(/Repository +\S+ \(trusted\)\nWorkspace +Web Shop\nMode +copilot/);
	expect(await pi.prompt("/po workspace Blgo")).toContain('Did you mean "Blog"');
});

test.each([
	["", "expected a list"],
	["workspaces: [{name: a}, {name: ' A '}]", "already"],
	["workspaces: [{name: a, path: sub}]", "repository's root"],
	["workspaces: [{name: a..b}]", "up to 80"],
])("workspaces.yaml with %j is an error", async (text, message) => {
	await expect((await sandbox({ ".po/workspaces.yaml": text })).config()).rejects.toThrow(message);
});
