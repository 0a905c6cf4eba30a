import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { PI } from "../support/sandbox.ts";
import { interleaved, median, peerStack, row, timed, tokens } from "./measure.ts";

const REPORT_PEAK = `data:text/javascript,process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS))`;

async function launch(box) {
	let result;
	const ms = await timed(async () => {
		result = await box.run(process.execPath, ["--import", REPORT_PEAK, PI, "-p", "hi"]);
	});
	if (result.stdout !== "ok\n") throw new Error(result.stderr);
	return { ms, mib: Number(/peak (\d+)/.exec(result.stderr)[1]) / 1024 };
}

/** What the peers and Po each add to stock Pi: the median of the differences within a round. */
function added(name, unit, samples, key, share) {
	const over = (who) => median(samples[who].map((sample, round) => sample[key] - samples.stock[round][key]));
	const stock = median(samples.stock.map((sample) => sample[key]));
	return row(name, unit, { stock, peers: over("peers"), po: over("po"), limit: over("peers") * share });
}

export default async function* (sandbox) {
	const boxes = {
		stock: await sandbox({ packages: [] }),
		peers: await sandbox({ packages: peerStack() }),
		po: await sandbox(),
	};
	await boxes.po.po(["init"]);
	for (const box of Object.values(boxes)) {
		box.env.TMPDIR = join(box.root, "tmp");
		mkdirSync(box.env.TMPDIR);
	}
	const each = (rounds, measure) =>
		interleaved(rounds, Object.fromEntries(Object.entries(boxes).map(([name, box]) => [name, () => measure(box)])));

	const warm = await each(21, launch);
	yield added("Start-up added, warm", "ms", warm, "ms", 1 / 10);
	yield added("Peak memory added", "MiB", warm, "mib", 1 / 4);
	const cold = await each(3, (box) => {
		rmSync(join(box.env.TMPDIR, "jiti"), { recursive: true, force: true });
		return launch(box);
	});
	yield added("Start-up added, empty jiti cache", "ms", cold, "ms", 1 / 5);
	const first = await each(1, async (box) => {
		const pi = box.rpc();
		await pi.prompt("hi");
		await pi.close();
		return { tokens: tokens(box.model.last.system + JSON.stringify(box.model.last.body.tools)) };
	});
	yield added("First-request tokens added", "tokens", first, "tokens", 1 / 4);
}
