import { join } from "node:path";
import { expect, test } from "vitest";
import { calls, messages, ROOT, sandbox, toolsOf, twoDomains } from "./support/index.ts";

test("Pi's own templates, shell commands, tools, codemode, MCP and export work beside Po", async () => {
	const box = await twoDomains();
	box.settings({ defaultTools: ["+ls", "+codemode"] });
	box.write({ "~/.pi/agent/prompts/greet.md": "Greet $1.", "AGENTS.md": "House rules.", "a.txt": "one\n" });
	const { pi, call } = toolsOf(box);
	await pi.prompt("/greet Ada");
	expect([box.model.last.user, box.model.last.system.includes("House rules.")]).toEqual(["Greet Ada.", true]);
	expect((await pi.send({ type: "bash", command: "cat a.txt" })).output).toBe("one\n");
	expect(await call("ls", {})).toContain("a.txt");
	expect(
		await call("codemode", {
			code: 'return [await tools.read({ path: "a.txt" }), await tools.mcp__own__whoami({})]',
		}),
	).toMatch(/one.*I am own/s);
	await pi.send({ type: "export_html", outputPath: box.path("out.html") });
	expect(box.read("out.html")).toContain("<html");
	expect(pi.events.filter(({ type }) => type === "extension_error")).toEqual([]);
});

test("pi-subagents keeps its tool beside Po, which says so and works on", async () => {
	const box = await sandbox({ "a.txt": "one\n" }, { packages: [ROOT, join(ROOT, "node_modules/pi-subagents")] });
	box.model.script.push(
		calls(["subagent", { agent: "delegate", task: "Count", async: false }]),
		"Forty-two.",
		calls(["read", { path: "a.txt" }]),
	);
	await box.request();
	expect(box.model.last.results).toEqual([expect.stringContaining("Forty-two."), expect.stringContaining("1\tone")]);
	expect(messages((await box.explain()).diagnostics)).toContain(
		'It provides subagent, so Po leaves out the feature "team"',
	);
});
