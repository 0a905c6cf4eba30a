import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/sandbox.ts";
import { interleaved, median, row, timed, tokens } from "./measure.ts";
import { rivals } from "./tools.ts";

const SUITE = `import { describe, test } from "vitest";
describe("parser", () => { for (let i = 0; i < 200; i++) test("accepts the valid input number " + i, () => {}); });`;

const flood = (bytes) => `yes 0123456789012345678901234567890123456789 | head -c ${bytes}`;

export default async function* (sandbox) {
	const boxes = await rivals(sandbox, { "parser.test.js": SUITE });
	for (const box of Object.values(boxes)) {
		symlinkSync(join(ROOT, "node_modules"), box.path("node_modules"));
		// Pi keeps every long output in the temporary folder.
		box.env.TMPDIR = join(box.root, "tmp");
		mkdirSync(box.env.TMPDIR);
	}
	let [stock, po] = [boxes.stock.open(), boxes.po.open()];
	const both = (rounds, command) =>
		interleaved(rounds, { stock: () => stock.call("bash", { command }), po: () => po.call("bash", { command }) });
	const compared = (name, unit, samples, pick, share) => {
		const figure = (who) => median(samples[who].map(pick));
		return row(name, unit, { stock: figure("stock"), po: figure("po"), limit: share && figure("stock") * share });
	};

	const first = (box) => async () => {
		const { call, pi } = box.open();
		return call("bash", { command: "true" }).finally(() => pi.close());
	};
	const firsts = await interleaved(7, { stock: first(boxes.stock), po: first(boxes.po) });
	yield compared("`bash`, a session's first", "ms", firsts, ({ ms }) => ms);
	yield compared("`bash`, `true`", "ms", await both(101, "true"), ({ ms }) => ms, 1);
	const verbose = await both(1, "npx vitest run --reporter=verbose");
	yield compared("`bash`, 200 passing tests in vitest, verbose", "tokens", verbose, ({ text }) => tokens(text), 0.2);
	for (const [size, bytes] of [
		["100 MB", 1e8],
		["1 GB", 1e9],
	]) {
		// Fresh processes, because peak memory never goes down.
		await Promise.all([stock.pi.close(), po.pi.close()]);
		[stock, po] = [boxes.stock.open(), boxes.po.open()];
		const samples = await both(3, flood(bytes));
		yield compared(`\`bash\`, ${size} of output`, "ms", samples, ({ ms }) => ms, bytes === 1e9 ? 0.5 : undefined);
		yield compared(`Peak memory after ${size} of output`, "MiB", samples, ({ mib }) => mib);
	}

	const reply = async () => {
		const { rpc } = await interleaved(51, { rpc: () => timed(() => po.pi.send({ type: "get_state" })) });
		return Math.max(...rpc);
	};
	yield row("Slowest of 51 RPC replies, no runs", "ms", { po: await reply() });
	const chatty = ["bash", { command: "while sleep 0.2; do echo working; done", background: true }];
	yield row("Starting 100 background runs", "ms", { po: await timed(() => po.together(...Array(100).fill(chatty))) });
	yield row("Slowest of 51 RPC replies, 100 runs printing", "ms", { po: await reply() });
	yield row("`runs`, listing 100", "ms", { po: (await po.call("runs", { action: "list" })).ms });
	const cli = join(ROOT, "commands/po-runner.js");
	const { list } = await interleaved(3, { list: () => timed(() => boxes.po.run(process.execPath, [cli, "list"])) });
	yield row("`po-runner list`, 100 runs printing", "ms", { po: median(list) });
	yield row("Quitting with 100 runs", "ms", { po: await timed(() => po.pi.close()) });
}
