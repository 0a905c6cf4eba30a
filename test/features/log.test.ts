import { existsSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { calls, sandbox, toolsOf, twoDomains } from "../support/index.ts";

const logText = (box) =>
	readdirSync(box.path("~/.po/log"))
		.map((name) => box.read(`~/.po/log/${name}`))
		.join("");

test("the log holds names and numbers, and a script reads this session's unless it asks for all", async () => {
	const box = await twoDomains();
	box.model.script.push(calls(["bash", { command: "echo private; exit 1" }]));
	await box.request(["--domains", "none"]);
	const { call, pi } = toolsOf(box, box.rpc(["--domains", "a"]));
	await pi.prompt("/skill:apple private");
	await call("codemode", { code: "await tools.mcp__sa__whoami({})" });
	const query = async (input) =>
		call("codemode", {
			code: `return (await tools.logsink__query(${JSON.stringify(input)})).records.map((r) => [r.name, r.server, r.error].join()).join(" ")`,
		});
	expect(await query({ kind: "tool" })).toMatch(/\nmcp__sa__whoami,alpha:sa,false codemode,,false$/);
	expect(await query({ kind: "tool", session: "all" })).toContain("bash,,true");
	expect(await query({ kind: "skill" })).toContain("alpha:apple");
	expect(logText(box)).not.toContain("private");
});

test("/po usage sets cost against use, and suggests what to drop once it knows enough", async () => {
	const box = await twoDomains();
	const session = async () => {
		box.model.script.push(
			...Array(9).fill(calls(["read", { path: box.path("~/.po/plugins/alpha/skills/apple/SKILL.md") }])),
		);
		await box.request(["--domains", "both"]);
		return (await box.po(["usage"])).stdout;
	};
	expect(await session()).toMatch(/domain a +[\d,]+ +10 +9\n.*skill alpha:apple +\d+ +9\n.*Nothing to drop/s);
	await session();
	expect(await session()).toMatch(/Drop from a what was never used: server alpha:sa\.\nTurn off b: it was never used/);
});

test("the log has an off switch", async () => {
	const box = await sandbox();
	await box.request(["--no-session"]);
	box.write({ "~/.po/modes.yaml": { default: { packages: [{ name: "log", config: { enabled: false } }] } } });
	await box.request();
	expect(existsSync(box.path("~/.po/log"))).toBe(false);
});
