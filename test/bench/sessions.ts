import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { calls } from "../support/model.ts";
import { interleaved, median, row, timed, tokens } from "./measure.ts";

const SUMMARY_MS = 2000;
const TURN_MS = 700;

export default async function* (sandbox) {
	const box = await sandbox();
	const size = async (prompt) => {
		const { system, body } = await box.request([], {}, prompt);
		return tokens(system + JSON.stringify(body.tools));
	};
	const plain = await size("hi");
	yield row("Plan mode on, added", "tokens", { po: (await size("/plan hi")) - plain, limit: 600 });
	box.model.script.push(calls(["goal_complete", { summary: "Done." }]));
	yield row("Goal mode on, added", "tokens", { po: (await size("/goal hi")) - plain, limit: 600 });
	const withheld = tokens(
		JSON.stringify(box.model.requests[0].body.tools.filter((tool) => ["edit", "write"].includes(tool.function.name))),
	);
	yield row("Plan mode on, not counting the tools that go", "tokens", {
		po: (await size("/plan hi")) - plain + withheld,
		limit: 600,
	});

	const [stock, po] = await Promise.all([
		blocked(await sandbox({ packages: [], contextWindow: 80_000 })),
		blocked(await sandbox({ contextWindow: 80_000 })),
	]);
	yield row("Blocked by compaction, in 45 turns", "ms", { stock, po, limit: stock / 10 });

	for (const count of [1000, 10_000]) {
		const turns = {
			stock: await longSession(await sandbox({ packages: [] }), count),
			po: await longSession(await sandbox(), count),
		};
		const samples = await interleaved(15, turns);
		yield row(`A prompt with a tool call, ${count.toLocaleString("en-US")} entries`, "ms", {
			stock: median(samples.stock),
			po: median(samples.po),
		});
	}
}

/** How much longer than the usual one the gaps are between a reply and the next request, where the context shrank. */
async function blocked(box) {
	const { script, summaries, requests } = box.model;
	summaries.script.push(...Array(20).fill(() => sleep(SUMMARY_MS, "The summary.\nREADY: no")));
	for (let turn = 0; turn < 45; turn++)
		script.push(() => sleep(TURN_MS, calls(["bash", { command: `yes turn-${turn} | head -c 7000` }])));
	await box.request();
	const gaps = requests.slice(1).map(({ at, body }, index) => ({
		ms: at - requests[index].at,
		shrank: body.messages.length < requests[index].body.messages.length,
	}));
	const compactions = gaps.filter(({ shrank }) => shrank);
	if (compactions.length === 0) throw new Error("Nothing was compacted.");
	const usual = median(gaps.map(({ ms }) => ms));
	return compactions.reduce((total, { ms }) => total + Math.max(0, ms - usual), 0);
}

async function longSession(box, count) {
	const file = box.path("long.jsonl");
	await box.request(["--session", file]);
	const [user, reply] = box
		.read(file)
		.trim()
		.split("\n")
		.map((line) => JSON.parse(line))
		.filter(({ message }) => ["user", "assistant"].includes(message?.role));
	const entries = Array.from({ length: count }, (_, n) => ({
		...(n % 2 ? reply : user),
		id: `e${n}`,
		parentId: n ? `e${n - 1}` : reply.id,
	}));
	appendFileSync(file, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
	const pi = box.rpc(["--session", file]);
	return () => {
		box.model.script.push(calls(["read", { path: ".git/HEAD" }]));
		return timed(() => pi.prompt("go"));
	};
}
