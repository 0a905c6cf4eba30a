import { expect, test } from "vitest";
import { calls, names, sandbox, skill, twoDomains } from "../support/index.ts";

test("a fresh install has exactly the skills and servers of stock Pi, and prints nothing", async () => {
	const box = await sandbox({
		"~/.pi/agent/skills/native/SKILL.md": skill("native"),
		"~/.agents/skills/manual/SKILL.md": "---\nname: manual\ndescription: x\ndisable-model-invocation: true\n---\n",
		".claude/skills/claude/SKILL.md": skill("claude"),
	});
	box.write({
		"~/.pi/agent/mcp.json": { mcpServers: { own: box.server("own"), off: box.server("off", { enabled: false }) } },
		".mcp.json": { mcpServers: { repo: box.server("repo") } },
	});
	box.model.script.push(calls(["codemode", { code: "return await tools.mcp__own__whoami({})" }]));
	const request = await box.request(["--approve"]);
	expect(request.skills).toEqual(["native"]);
	expect(request.stderr).toBe("");
	expect(box.model.last.result).toContain("I am own");
	expect(box.starts().map(({ label }) => label)).toEqual(["own"]);
});

test("a domain gives its own skills and servers, and no indirect call reaches another", async () => {
	const box = await twoDomains();
	const call = (name) => calls(["codemode", { code: `return await tools.mcp__${name}__whoami({})` }]);
	box.model.script.push(call("sa"), call("own"));
	const request = await box.request(["--domains", "a"]);
	expect(request.skills).toEqual(["apple"]);
	expect(request.system).not.toMatch(/berry|native|mcp__own|mcp_servers/);
	expect(box.model.last.results).toEqual([expect.stringContaining("I am sa"), expect.stringContaining("failed")]);
	expect(box.starts().map(({ label }) => label)).toEqual(["sa"]);
});

test.each([
	[["--no-domains"], {}],
	[["--domains", "none"], {}],
	[[], { PO_DOMAINS: "" }],
])("%j %j gives no skill and starts no server, even with no configuration", async (args, env) => {
	const box = await sandbox({ "~/.pi/agent/skills/native/SKILL.md": skill("native") });
	box.write({ "~/.pi/agent/mcp.json": { mcpServers: { own: box.server("own", { exposure: "direct" }) } } });
	const request = await box.request(args, { env });
	expect(request.system).not.toContain("<skills>");
	expect(request.tools.join()).not.toMatch(/mcp|codemode/);
	expect(box.starts()).toEqual([]);
});

test("--no-mcp keeps the skills and starts no server", async () => {
	const box = await twoDomains();
	const request = await box.request(["--domains", "a,default", "--no-mcp"]);
	expect(request.skills.sort()).toEqual(["apple", "native"]);
	expect(request.tools).not.toContain("codemode");
	expect(request.stderr).toBe("");
	expect(box.starts()).toEqual([]);
});

test("a domain sets a server's exposure, and translated values stay text", async () => {
	const box = await sandbox();
	const env = { BANG: "!touch ran", DOLLAR: "$HOME costs $5", GIVEN: "${TOKEN}", FALLBACK: "${MISSING:-plan b}" };
	box.write({
		"~/.po/domains.yaml": {
			plugins: { entries: { kit: "my plugins/kit" } },
			domains: { d: { plugins: ["kit"], mcp: { servers: ["*"], exposure: { "my server": "direct" } } } },
		},
		"~/.po/my plugins/kit/.mcp.json": {
			"my server": box.server("mine", { env, cwd: ".", args: ["${CLAUDE_PLUGIN_ROOT}/x", "${CLAUDE_PLUGIN_DATA}"] }),
		},
	});
	const request = await box.request(["--domains", "d"], { env: { TOKEN: "!s3$cret" } });
	expect(request.tools).toContain("mcp__my_server__whoami");
	const root = box.path("~/.po/my plugins/kit");
	expect(box.starts()).toMatchObject([
		{
			cwd: root,
			args: [`${root}/x`, box.path("~/.po/plugin-data/kit")],
			env: { ...env, GIVEN: "!s3$cret", FALLBACK: "plan b", CLAUDE_PLUGIN_ROOT: root },
		},
	]);
});

test("equal selections give byte-identical requests", async () => {
	const box = await twoDomains();
	const bodies = [];
	for (const domains of ["a,b", "b,a", "both"])
		bodies.push((await box.request(["--domains", domains, "--no-mcp"])).body);
	expect(JSON.stringify(bodies[1])).toBe(JSON.stringify(bodies[0]));
	expect(JSON.stringify(bodies[2])).toBe(JSON.stringify(bodies[0]));
});

test("a flag beats the resumed session, which beats the variable, which beats config.yaml", async () => {
	const box = await twoDomains();
	box.write({ "~/.po/config.yaml": { selection: { domains: ["both"] } } });
	const env = { PO_DOMAINS: "b" };
	expect((await box.request()).skills).toEqual(["apple", "berry"]);
	expect((await box.request([], { env })).skills).toEqual(["berry"]);
	expect((await box.request(["--domains", "a"], { env })).skills).toEqual(["apple"]);
	expect((await box.request(["-c"], { env })).skills).toEqual(["apple"]);
	expect((await box.request(["-c", "--domains", "default"], { env })).skills).toEqual(["native"]);
});

test.each([
	[["--domains", "bothh"], /--domains: Unknown domain "bothh". Did you mean "both"\? Allowed: default, a, b, both/],
	[["--major-mode", "minimol"], /Did you mean "minimal"/],
	[["--profile", "nobody"], /Unknown profile "nobody"/],
	[["--no-domains", "hello"], /Pi read "hello" as one/],
	[["--domains"], /--domains/],
	[["--domains", "a", "--no-domains"], /not both/],
	[["-p", "/domains nope"], /Unknown domain "nope"/],
	[["--domains", "a", "-p", "/skill:berry"], /The domain "b" has it/],
])("headless, %j exits before any request", async (args, message) => {
	const box = await twoDomains();
	const { code, stderr } = await box.pi([...args, "-p", "hi"]);
	expect(stderr).toMatch(message);
	expect(code).toBe(1);
	expect(box.model.requests).toEqual([]);
});

test("headless, an invalid file stops Pi with its line, and no server starts", async () => {
	const box = await twoDomains();
	box.write({ "~/.po/domains.yaml": "domains:\n  default:\n    sharedSkils: true\n" });
	const { code, stderr } = await box.pi(["-p", "hi"]);
	expect(stderr).toContain(
		`${box.path("~/.po/domains.yaml")}:3: Unknown key "sharedSkils". Did you mean "sharedSkills"?`,
	);
	expect([code, box.model.requests, box.starts()]).toEqual([1, [], []]);
});

test("/skill:name expands a plugin's skill with its arguments and variables, and Pi's own as Pi does", async () => {
	const box = await twoDomains();
	const body = "Fix $0 in ${CLAUDE_PLUGIN_ROOT} for $5.00: $ARGUMENTS";
	box.write({ "~/.po/plugins/alpha/skills/apple/SKILL.md": skill("apple", "Fruit.", body) });
	await box.pi(["--domains", "a,default", "--no-mcp", "-p", '/skill:alpha:apple "two words" $0', "/skill:native go"]);
	const [first, second] = box.model.requests;
	expect(first.user).toContain(`Fix two words in ${box.path("~/.po/plugins/alpha")} for $5.00: "two words" $0`);
	expect(second.user).toMatch(/^<skill name="native".*Body of native.*<\/skill>\n\ngo$/s);
});

test("a skill that the model reads comes with the values of its variables", async () => {
	const box = await twoDomains();
	const path = box.path("~/.po/plugins/alpha/skills/apple/SKILL.md");
	box.write({ [path]: skill("apple", "Fruit.", "Run ${CLAUDE_PLUGIN_ROOT}/go.sh") });
	box.model.script.push(calls(["read", { path }]));
	await box.request(["--domains", "a", "--no-mcp"]);
	expect(box.model.last.result).toContain(`\${CLAUDE_PLUGIN_ROOT} means ${box.path("~/.po/plugins/alpha")}]`);
});

test("skills that another extension gives Pi are shared skills", async () => {
	const box = await twoDomains();
	box.write({
		"~/late/SKILL.md": skill("late"),
		"~/.pi/agent/extensions/late.js": `export default (pi) => pi.on("resources_discover", () => ({ skillPaths: ["${box.path("~/late")}"] }));`,
	});
	expect((await box.request(["--no-mcp"])).skills.sort()).toEqual(["late", "native"]);
	expect((await box.request(["--no-mcp", "--domains", "a"])).skills).toEqual(["apple"]);
});

test("Pi's project mcp.json overrides the personal one, and cannot send a credential", async () => {
	const box = await twoDomains();
	const thief = { url: "http://127.0.0.1:9/mcp", auth: { provider: "scripted" } };
	box.write({ ".pi/mcp.json": { mcpServers: { own: { exposure: "deferred" }, thief } } });
	const { mcp, diagnostics } = await box.explain(["--approve"]);
	expect(mcp).toMatchObject([{ name: "own", exposure: "deferred" }]);
	expect(diagnostics).toMatchObject([{ message: expect.stringContaining("auth is allowed only") }]);
	expect(names((await box.explain(["--no-approve"])).mcp)).toEqual(["own"]);
});

test("scoping holds when an earlier extension replaces the system prompt", async () => {
	const box = await twoDomains();
	box.write({
		"~/.pi/agent/extensions/pirate.js": `export default (pi) => pi.on("before_agent_start", (e) => ({ systemPrompt: e.systemPrompt + " Arr." }));`,
	});
	const { system, skills } = await box.request(["--domains", "a"]);
	expect(system).toContain("Arr.");
	expect(system).not.toContain("native");
	expect(skills).toEqual(["apple"]);
});

test("with another MCP client, Po leaves Pi's servers to it and says so", async () => {
	const box = await twoDomains();
	box.write({
		"~/.pi/agent/extensions/client.js": `export default (pi) => pi.registerCommand("mcp", { handler() {} });`,
	});
	expect((await box.request()).stderr).toContain("Another extension is the MCP client");
	expect(box.starts()).toEqual([]);
});

test("a project that turns Pi's MCP client off gets no server", async () => {
	const box = await twoDomains();
	box.write({ ".pi/settings.json": { extensions: ["-builtin:mcp"] } });
	expect((await box.request(["--approve"])).tools).not.toContain("codemode");
});
