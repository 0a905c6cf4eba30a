import { expect, test } from "vitest";
import { editDomains } from "../../extensions/selection/domains.ts";
import { messages, names, sandbox, skill } from "../support/index.ts";

const cmd = (command, more) => ({ command, ...more });
const host = {
	skills: [{ name: "same", aliases: [], description: "", path: "/pi/same/SKILL.md", origin: "pi" }],
	servers: {
		items: [
			{ name: "pi-on", file: "mcp.json", origin: "pi", definition: cmd("on") },
			{ name: "pi-off", file: "mcp.json", origin: "pi", definition: cmd("off", { enabled: false }) },
		],
		diagnostics: [],
	},
};

async function select(domains, more = {}) {
	const box = await sandbox({
		"~/.po/domains.yaml": { plugins: { roots: ["p"] }, domains },
		"~/.po/p/x/skills/one/SKILL.md": skill("one"),
		"~/.po/p/x/skills/two/SKILL.md": skill("two"),
		"~/.po/p/x/skills/same/SKILL.md": skill("same"),
		"~/.po/p/x/agents/helper.md": "",
		"~/.po/p/x/.mcp.json": { slack: { url: "https://slack" }, db: cmd("x"), blank: { type: "http", url: "" } },
		"~/.po/p/y/skills/same/SKILL.md": skill("same"),
		"~/.po/p/y/.claude-plugin/plugin.json": {
			name: "y",
			mcpServers: { slack: { url: "https://slack" }, db: cmd("y") },
		},
		".claude/skills/local/SKILL.md": skill("local"),
		".mcp.json": { mcpServers: { repo: cmd("repo"), "mcp-proxy": cmd("gate", { args: ["--config", "up.yaml"] }) } },
		"up.yaml": { mcpServers: { github: cmd("gh"), jira: cmd("jira") } },
	});
	return box.loadout({ domains: Object.keys(domains) }, { ...host, ...more });
}

test.each([
	[{ a: { plugins: ["x"] } }, ["db", "slack"]],
	[{ a: { plugins: [{ name: "x", mcp: false }] } }, []],
	[{ a: { plugins: ["x"], mcp: { servers: [] } } }, []],
	[{ a: { plugins: ["x"], mcp: {} } }, []],
	[{ a: { plugins: ["x"], mcp: { servers: ["*"] } } }, ["db", "pi-on", "slack"]],
	[{ a: { mcp: { servers: ["repo", "pi-off"] } } }, ["pi-off", "repo"]],
	[{ a: { mcp: { proxy: ["git*"] } } }, ["github"]],
	[{ a: { plugins: ["x"], mcp: { servers: [] } }, b: { mcp: { servers: ["db"] } } }, []],
	[{ a: { plugins: ["x"], mcp: { servers: ["db"] } }, b: {} }, ["db"]],
	[{ a: { plugins: ["x"] }, b: { plugins: ["y"] } }, ["x-db", "y-db", "slack"]],
])("%j gives the servers %j", async (domains, expected) => {
	expect(names((await select(domains)).servers)).toEqual(expected);
});

test.each([
	[{ a: { plugins: [{ name: "x", skills: [] }] } }, []],
	[
		{ a: { plugins: [{ name: "x", skills: ["o*"] }] }, b: { plugins: [{ name: "x", skills: ["two"] }] } },
		["one", "two"],
	],
	[{ a: { sharedSkills: true }, b: { sharedSkills: false } }, ["same"]],
	[{ a: { sharedSkills: ["loc*"] } }, ["local"]],
	[{ a: { sharedSkills: ["re*"], plugins: [{ name: "x", skills: ["x*", "x:one"] }] } }, ["one"]],
	[{ a: { plugins: ["x", "y"] } }, ["one", "two", "x:same", "y:same"]],
	[{ a: { plugins: ["y"], sharedSkills: true } }, ["same", "y:same"]],
])("%j gives the skills %j", async (domains, expected) => {
	expect(names((await select(domains)).skills)).toEqual(expected);
});

test("a filter that finds nothing says so, and the widest exposure wins", async () => {
	const { agents, servers, diagnostics } = await select({
		a: {
			plugins: [{ name: "x", skills: ["onne"], agents: [] }],
			mcp: { servers: ["db", "slak"], exposure: { db: "hidden" } },
		},
		b: { plugins: [{ name: "x", agents: [] }], mcp: { servers: ["db"], exposure: { "*": "deferred" } } },
	});
	expect(messages(diagnostics)).toMatch(/:\d+: Unknown skill "onne". Did you mean "one".*Did you mean "slack"/s);
	expect([agents, servers[0].config.exposure]).toEqual([[], "deferred"]);
});

test("features load in order, once, under either spelling, and only the core is silent", async () => {
	const box = await sandbox({
		"~/.po/modes.yaml": {
			default: { packages: ["@agimon-ai/po-runner", "@agimon-ai/po-mcp", "@agimon-ai/po-unheard-of"] },
			layers: { l: { packages: ["plan", { name: "runner", config: { x: 1 } }] }, m: { packages: ["goal"] } },
			majorMode: { copilot: ["m", "l", "m"], broken: ["n"] },
		},
	});
	const { features, diagnostics } = await box.loadout({}, { features: ["plan", "goal", "runner"] });
	expect(features).toMatchObject([{ name: "runner", config: { x: 1 } }, { name: "goal" }, { name: "plan" }]);
	expect(messages(diagnostics)).toMatch(/^\S+:5: This release has no feature "unheard-of"\.$/);
	await expect(box.loadout({ majorMode: "broken" })).rejects.toThrow('Unknown layer "n"');
	box.write({ ".po/modes.yaml": { default: { packages: ["runer"] } } });
	await expect(box.loadout()).rejects.toThrow('Did you mean "runner"');
});

test.each([
	["c", ["c"]],
	["b, c", ["b", "c"]],
	["+ c", ["a", "b", "c"]],
	["-a +c", ["b", "c"]],
	["-ab", []],
	["ab,-a", ["b"]],
	["none", []],
])("/domains %s turns a, b into %j", async (value, expected) => {
	const box = await sandbox({
		"~/.po/domains.yaml": { domains: { a: {}, b: {}, c: {} }, aliases: { ab: ["a", "b"] } },
	});
	expect(editDomains((await box.config()).domains, ["a", "b"], { value, source: "" })).toEqual(expected);
});
