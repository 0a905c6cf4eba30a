import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { isAlive, PI } from "./sandbox.ts";

/** Runs Pi in a real terminal: a tmux server of the sandbox's own. */
export function openTerminal(box, args = [], { rows = 50, columns = 80, env = {} } = {}) {
	const socket = join(box.root, `tmux-${box.cleanups.length}`);
	const tmux = (...words) =>
		execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", socket, ...words], {
			env: { ...box.env, ...env },
			encoding: "utf8",
		});
	const command = ["sh", "-c", '"$@"; echo "exit $?"; sleep 60', "sh", process.execPath, PI, ...args];
	tmux("new-session", "-d", "-x", String(columns), "-y", String(rows), "-c", box.repo, ...command);
	box.cleanups.push(async () => {
		const shell = tmux("display-message", "-p", "#{pane_pid}").trim();
		const children = spawnSync("pgrep", ["-P", shell], { encoding: "utf8" }).stdout.split("\n").filter(Boolean);
		tmux("kill-server");
		// Pi writes to its home as it exits.
		for (const end = Date.now() + 5000; children.some(isAlive) && Date.now() < end; ) await sleep(20);
	});
	const screen = () => tmux("capture-pane", "-p");
	const terminal = {
		screen,
		colors: () => tmux("capture-pane", "-p", "-e"),
		resize: (x, y) => tmux("resize-window", "-x", String(x), "-y", String(y)),
		keys: (...keys) => tmux("send-keys", ...keys),
		type: (text) => tmux("send-keys", "-l", "--", text),
		shows: (pattern) => expect.poll(screen).toMatch(pattern),
		hides: (pattern) => expect.poll(screen).not.toMatch(pattern),
		/** A paste opens no completion menu, which would take the Enter. */
		submit(text) {
			terminal.type(`\x1b[200~${text}\x1b[201~`);
			terminal.keys("Enter");
		},
	};
	return terminal;
}
