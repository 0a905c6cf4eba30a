import { mkdirSync, symlinkSync } from "node:fs";
import { rgPath } from "@vscode/ripgrep";
import { toolsOf } from "../support/tools.ts";

/** Times each call inside Pi, hooks included, and notes the process's peak memory so far. */
const STOPWATCH = `export default (pi) => {
	let start;
	pi.on("tool_execution_start", () => void (start = performance.now()));
	pi.on("tool_execution_end", (event, ctx) => {
		const sample = { ms: performance.now() - start, mib: process.resourceUsage().maxRSS / 1024, failed: event.isError };
		ctx.ui.setStatus("sample", JSON.stringify(sample));
	});
};`;

/** Stock Pi and Pi with Po, each with `files`. `open` starts a session whose `call` also says what it cost. */
export async function rivals(sandbox, files = {}) {
	const boxes = { stock: await sandbox({ packages: [] }), po: await sandbox() };
	boxes.stock.settings({ defaultTools: ["+grep"] });
	mkdirSync(boxes.stock.path("~/.pi/agent/bin"));
	symlinkSync(rgPath, boxes.stock.path("~/.pi/agent/bin/rg"));
	for (const box of Object.values(boxes)) {
		box.write({ ...files, "~/.pi/agent/extensions/stopwatch.js": STOPWATCH });
		box.open = (options) => {
			const { call, pi, together } = toolsOf(box, box.rpc([], options));
			const measured = async (name, args) => {
				const text = await call(name, args);
				const sample = JSON.parse(pi.status("sample"));
				if (sample.failed) throw new Error(text);
				return { text, ...sample };
			};
			return { pi, together, call: measured };
		};
	}
	return boxes;
}
