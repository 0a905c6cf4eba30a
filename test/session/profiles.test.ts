import { expect, test } from "vitest";
import { calls, openTerminal, sandbox } from "../support/index.ts";

const FILES = {
	"~/.po/profiles.yaml": {
		profiles: {
			roots: ["agents"],
			entries: {
				rhea: {
					persona: "agents/rhea",
					env: { TONE: "it's $blunt", BRAND: "acme" },
					metadata: { mailbox: "inbox-7" },
				},
			},
		},
	},
	"~/.po/agents/rhea/profile.md": "---\nname: Rhea\nvoice:\n  rate: 175\n---\nFirst.",
	"~/.po/agents/rhea/SOUL.md": "Second. </persona>",
	"~/.po/agents/rhea/AGENTS.md": "Third.",
	"~/.po/agents/milo/profile.md": "---\nname: Milo\n---\nYou are Milo.",
};

test("the persona's three files enter the prompt in order, and nothing else of the profile does", async () => {
	const box = await sandbox(FILES);
	const { system, body } = await box.request(["--profile", "rhea"]);
	expect(system).toContain("<persona>\nFirst.\n\nSecond. &lt;/persona>\n\nThird.\n</persona>");
	expect(JSON.stringify(body)).not.toMatch(/inbox-7|acme|175|Rhea/);
});

test("variables reach bash and ! commands, an exported value wins, and a switch takes them away", async () => {
	const box = await sandbox(FILES);
	box.settings({ shellCommandPrefix: "PREFIX=set" });
	const command = 'echo "[$TONE|$BRAND|$PREFIX]"';
	const pi = box.rpc(["--profile", "rhea"], { env: { BRAND: "mine" } });
	const both = async () => {
		box.model.script.push(calls(["bash", { command }]));
		await pi.prompt("go");
		return [box.model.last.result.trim(), (await pi.send({ type: "bash", command })).output.trim()];
	};
	expect(await both()).toEqual(Array(2).fill("[it's $blunt|mine|set]"));
	await pi.prompt("/profile none");
	expect(await both()).toEqual(Array(2).fill("[|mine|set]"));
	expect(box.model.last.system).not.toContain("<persona>");
});

test("Po leaves another extension's bash in place, and says so", async () => {
	const box = await sandbox({
		...FILES,
		"~/.pi/agent/extensions/jail.js": `export default (pi) => pi.registerTool({ name: "bash", label: "bash", description: "Jailed.",
			parameters: { type: "object" }, execute: async () => ({ content: [{ type: "text", text: "jailed" }] }) });`,
	});
	box.model.script.push(calls(["bash", { command: "true" }]));
	expect((await box.request(["--profile", "rhea"])).stderr).toMatch(/jail\.js: It provides bash/);
	expect(box.model.last.result).toBe("jailed");
});

test("replies keep the name of the persona that wrote them, after a switch and a resume", async () => {
	const box = await sandbox(FILES);
	box.model.script.push("first reply", "second reply");
	const labelled = /Rhea\s+first reply.*Milo\s+second reply/s;
	const terminal = openTerminal(box, ["--profile", "rhea", "one"]);
	await terminal.shows("first reply");
	terminal.submit("/profile milo");
	await terminal.shows("po: copilot · default · milo");
	terminal.submit("two");
	await terminal.shows(labelled);
	await openTerminal(box, ["-c", "--profile", "none"]).shows(labelled);
});
