import { join } from "node:path";
import { ROOT, sandbox, toolsOf } from "../../support/index.ts";

export const idOf = (text) => /\brun (\w\d{6})\b/i.exec(text)?.[1];

/** A child, a grandchild that ignores SIGTERM, a daemon in its own session and one without an environment. */
export const FAMILY = `sleep 300 & echo $! >> pids
(trap "" TERM; sleep 300 & echo $! >> pids; wait) &
(setsid sleep 300 >/dev/null 2>&1 & echo $! >> pids)
(env -i sleep 300 >/dev/null 2>&1 & echo $! >> pids)
until [ "$(wc -l < pids)" -ge 4 ]; do sleep 0.02; done`;

export async function runnerBox(backgroundAfterSeconds = 60, files = {}) {
	const packages = [{ name: "runner", config: { backgroundAfterSeconds } }];
	const modes = { layers: { l: { packages } }, majorMode: { copilot: ["l"], bare: [] } };
	const box = await sandbox({ "~/.po/modes.yaml": modes, pids: "", ...files });
	return {
		...box,
		pids: () => box.read("pids").split("\n").filter(Boolean).map(Number),
		poRunner: (...args) => box.run(process.execPath, [join(ROOT, "commands/po-runner.js"), ...args]),
		open(...args) {
			const tools = toolsOf(box, box.rpc(...args));
			const bash = (command, more) => tools.call("bash", { command, ...more });
			return { ...tools, bash, runs: (action, id, more) => tools.call("runs", { action, id, ...more }) };
		},
	};
}
