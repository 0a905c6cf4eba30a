import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { calls, openTerminal, sandbox, toolsOf } from "../support/index.ts";

test("each session has its own folder, made at first use, under one unchanging prompt", async () => {
	const box = await sandbox();
	const other = await box.request();
	const { pi, call } = toolsOf(box);
	expect([await pi.prompt("/artifacts"), existsSync(box.path("~/.po/artifacts"))]).toEqual([
		"This session has no artifacts.",
		false,
	]);
	await call("bash", { command: 'echo one > "$PO_ARTIFACTS/a.txt"' });
	await call("write", { path: "${PO_ARTIFACTS}/sub/b.md", content: "two" });
	expect([box.model.last.system, other.system]).toEqual([other.system, expect.stringContaining("$PO_ARTIFACTS")]);
	const { sessionId } = await pi.send({ type: "get_state" });
	expect(box.read(`~/.po/artifacts/${sessionId}/a.txt`)).toBe("one\n");
	await pi.close();
	expect((await box.pi(["-c", "-p", "/artifacts"])).stdout).toMatch(/sub\/b\.md {2}3B.*a\.txt {2}4B/s);
});

test("in the TUI, /artifacts opens the chosen file in the editor", async () => {
	const box = await sandbox({ opened: "", "~/.po/config.yaml": { editor: { command: "cat > opened" } } });
	box.model.script.push(calls(["write", { path: "$PO_ARTIFACTS/report.md", content: "The report." }]), "Saved.");
	const terminal = openTerminal(box, ["go"]);
	await terminal.shows("Saved.");
	terminal.submit("/artifacts");
	await terminal.shows(/→ +report\.md +11B/);
	terminal.keys("Enter");
	await expect.poll(() => box.read("opened")).toBe("The report.");
});
