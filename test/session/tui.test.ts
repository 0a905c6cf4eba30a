import { expect, test } from "vitest";
import { openTerminal, twoDomains } from "../support/index.ts";

async function start(box, args = ["--domains", "a"]) {
	const terminal = openTerminal(box, args);
	await terminal.shows("po: ");
	return terminal;
}

test("the domain picker shows each domain's contents and cost, keeps a total, searches and applies", async () => {
	const terminal = await start(await twoDomains());
	terminal.submit("/domains");
	await terminal.shows(/\[x\] a +1 skill · 1 server · \d+ tokens.*Total: 1 skill · 1 server/s);
	terminal.type("second");
	await terminal.shows(/→ \[ \] b.*The second domain\..*Skills: berry.*Servers: sb/s);
	terminal.keys("Space");
	await terminal.shows("Total: 2 skills · 2 servers");
	terminal.keys("Enter");
	await terminal.shows("po: copilot · a, b");
});

test("the mode picker switches, and Escape does not", async () => {
	const terminal = await start(await twoDomains());
	terminal.submit("/mode");
	await terminal.shows(/● copilot/);
	terminal.keys("Up", "Enter");
	await terminal.shows("po: minimal · a");
	terminal.submit("/domains");
	await terminal.shows("Total:");
	terminal.keys("Space", "Escape");
	await terminal.hides("Total:");
	expect(terminal.screen()).toContain("po: minimal · a");
});

test("arguments complete, and /skill: completes and runs exactly the selected skills after a switch", async () => {
	const box = await twoDomains();
	const terminal = await start(box);
	terminal.type("/domains a,+de");
	await terminal.shows(/→ default/);
	terminal.keys("Tab");
	await terminal.shows("/domains a,+default");
	terminal.keys("C-u");
	terminal.submit("/domains b");
	await terminal.shows("po: copilot · b");
	terminal.type("/skill:");
	await terminal.shows(/skill:berry +Does berry/);
	expect(terminal.screen()).not.toMatch(/skill:(apple|native)/);
	terminal.keys("Enter");
	await expect.poll(() => box.model.last?.user).toContain("Body of berry");
	terminal.submit("/skill:apple my long request");
	await terminal.shows(/\/domains \+a.*\/skill:apple my long request/s);
});

test("/po edit opens editor.command and applies the result; /po explain shows it", async () => {
	const box = await twoDomains();
	box.write({ "~/.po/config.yaml": { editor: { command: "sed -i.old -e 's/- alpha/- beta/'" } } });
	const terminal = await start(box);
	terminal.submit("/po edit domains");
	await terminal.shows("Still on");
	terminal.submit("/po explain");
	await terminal.shows(/Skills \(1\)\s+domain a \(~\/\.po\/domains\.yaml:13\)\s+berry +\d+ █/);
});

test("an invalid file shows its error and leaves Pi running with no domains", async () => {
	const box = await twoDomains();
	box.write({ "~/.po/modes.yaml": "majorModes: {}\n" });
	const terminal = await start(box, ["hi"]);
	await terminal.shows(/modes\.yaml:1: Unknown key/);
	await expect.poll(() => box.model.last?.skills).toEqual([]);
	expect(box.starts()).toEqual([]);
});
