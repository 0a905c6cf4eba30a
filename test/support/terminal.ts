import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";
import { PI } from "./sandbox.ts";

/** Runs Pi in a real terminal: a tmux server of the sandbox's own. */
export function openTerminal(box, args = [], { rows = 50, env = {} } = {}) {
	const socket = join(box.root, `tmux-${box.cleanups.length}`);
	const tmux = (...words) =>
		execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", socket, ...words], {
			env: { ...box.env, ...env },
			encoding: "utf8",
		});
	const command = ["sh", "-c", '"$@"; echo "exit $?"; sleep 60', "sh", process.execPath, PI, ...args];
	tmux("new-session", "-d", "-x", "80", "-y", String(rows), "-c", box.repo, ...command);
	box.cleanups.push(() => void tmux("kill-server"));
	const screen = () => tmux("capture-pane", "-p");
	const terminal = {
		screen,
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
