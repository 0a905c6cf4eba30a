import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { names, openTerminal, skill, twoDomains } from "../support/index.ts";

test("explain gives each item's reason, what was left out and what that saved, and starts nothing", async () => {
	const box = await twoDomains();
	box.write({ "~/.po/plugins/alpha/agents/helper.md": "You help." });
	const explanation = await box.explain(["--domains", "a"]);
	const reason = expect.stringMatching(/^domain a \(.*domains\.yaml:13\)$/);
	expect(explanation).toMatchObject({
		majorMode: "copilot",
		domains: ["a"],
		profile: null,
		skills: [{ name: "apple", plugin: "alpha", path: box.path("~/.po/plugins/alpha/skills/apple/SKILL.md"), reason }],
		agents: [{ name: "helper", reason }],
		mcp: [{ name: "sa", reason }],
		diagnostics: [],
	});
	expect(names(explanation.leftOut).sort()).toEqual(["berry", "native", "own", "sb"]);
	const everything = await box.explain(["--domains", "both,default"]);
	expect(explanation.tokens.saved).toBe(everything.tokens.total - explanation.tokens.total);
	expect([box.model.requests, box.starts()]).toEqual([[], []]);
});

test("explain starts none of Pi's own servers, and needs no model", async () => {
	const box = await twoDomains();
	box.write({ "~/.pi/agent/models.json": {} });
	const { stdout, code } = await box.pi(["--explain"]);
	expect(stdout).toMatch(/Each request starts with [\d,]+ tokens.*█.*native.*own \(codemode\).*Left out/s);
	expect([code, box.starts()]).toEqual([0, []]);
});

test.each([
	["no domains", ["--no-domains"], {}],
	["skills and a server", ["--domains", "a"], {}],
	["three servers and a persona", ["--domains", "both,default", "--profile", "p"], {}],
	["a deferred server", ["--domains", "deferred"], {}],
	["codemode only", ["--domains", "a"], { codemode: { mode: "only" } }],
	["few tools", ["--domains", "a", "--tools", "edit"], {}],
])("with %s, the total is within 5% of the real request", async (_name, args, settings) => {
	const box = await twoDomains();
	box.settings(settings);
	box.write({
		".po/domains.yaml": { domains: { deferred: { mcp: { servers: ["own"], exposure: { own: "deferred" } } } } },
		"~/.po/profiles.yaml": { profiles: { roots: ["p"] } },
		"~/.po/p/SOUL.md": "Пишите кратко. 簡潔に書く。<|endoftext|>\n".repeat(40),
		"~/.po/plugins/alpha/skills/long/SKILL.md": skill("long", "Überprüft größere Änderungen. ".repeat(30)),
		"AGENTS.md": "Use tabs.\n".repeat(20),
	});
	const { tokens } = await box.explain([...args, "--approve"]);
	const { system, body } = await box.request([...args, "--approve"]);
	const real = countTokens(system + JSON.stringify(body.tools), { disallowedSpecial: new Set() });
	expect(Math.abs(tokens.total / real - 1)).toBeLessThan(0.05);
});

test("a direct server's cost is unknown until it runs", async () => {
	const box = await twoDomains();
	box.write({ "~/.pi/agent/mcp.json": { mcpServers: { own: box.server("own", { exposure: "direct" }) } } });
	expect(await box.explain()).toMatchObject({ mcp: [{ name: "own", tokens: null }], tokens: { unknown: ["own"] } });
	const pi = box.rpc();
	await pi.prompt("hi");
	const { mcp, tokens } = JSON.parse(await pi.prompt("/po explain --json"));
	expect(mcp[0].tokens).toBeGreaterThan(20);
	expect(tokens.unknown).toEqual([]);
});

test("explain prints no secret and no escape sequence, and runs no configured command", async () => {
	const box = await twoDomains();
	const http = { type: "http", url: "http://127.0.0.1:9/?key=hunter2", headers: { Authorization: "${TOKEN}" } };
	box.write({
		"~/.po/plugins/alpha/.mcp.json": { "\x1b[31mweb": http, cli: { command: "x", args: ["hunter2"] } },
		"~/.po/plugins/beta/.mcp.json": '{ "x": { "env": { "KEY": hunter2 } } }',
		"~/.pi/agent/mcp.json": { mcpServers: { own: { command: "x", env: { KEY: "!touch ran; echo hunter2" } } } },
		"~/.po/profiles.yaml": { profiles: { entries: { p: { persona: "agents/p", env: { KEY: "hunter2" } } } } },
		"~/.po/agents/p/SOUL.md": "Hello.",
	});
	for (const format of [[], ["--json"]]) {
		const args = ["--explain", ...format, "--domains", "both,default", "--profile", "p"];
		const { stdout, stderr } = await box.po(args, { env: { TOKEN: "hunter2" } });
		expect(stdout).toContain("Invalid JSON");
		expect(stdout + stderr).not.toContain("hunter2");
		expect(stdout + stderr).not.toContain("\x1b");
	}
	expect(() => box.read("ran")).toThrow();
});

test("on a terminal, pi --explain prints and exits without the TUI", async () => {
	const terminal = openTerminal(await twoDomains(), ["--explain", "--domains", "a"], { rows: 70 });
	await terminal.shows(/Features \(\d+\)\s+starter modes\.yaml\s+runner +\d+/);
	await terminal.shows(/^Mode +copilot.*apple.*exit 0/s);
});
