import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { calls } from "../support/model.ts";
import { interleaved, median, row, timed } from "./measure.ts";

const STEPS = 100;
const count = (n) => n.toLocaleString("en-US");

async function succeed(box, args) {
	const { code, stdout, stderr } = await box.po(args);
	if (code !== 0) throw new Error(stdout + stderr);
}

export default async function* (sandbox) {
	const [plain, box] = [await sandbox({ packages: [] }), await sandbox()];
	const stock = await timed(async () => {
		for (let step = 0; step < STEPS; step++) await plain.request();
	});
	const run = (jobs) =>
		box.write({ "~/.po/workflows/w.workflow.yml": { jobs } }) ?? timed(() => succeed(box, ["workflow", "run", "w"]));
	box.model.script.push(...Array(STEPS).fill(calls(["step_done", { status: "complete", summary: "Done." }])));
	const steps = Array.from({ length: STEPS }, (_, n) => ({ prompt: `Step ${n}` }));
	yield row(`A workflow of ${STEPS} prompt steps, against as many \`pi -p\``, "ms", {
		stock,
		po: await run({ all: { steps } }),
		limit: stock / 5,
	});

	const chain = (length) =>
		run(
			Object.fromEntries(
				Array.from({ length }, (_, n) => [`j${n}`, { needs: n ? [`j${n - 1}`] : [], steps: [{ run: "true" }] }]),
			),
		);
	const tick = async (length) => {
		const own = await sandbox();
		await succeed(own, ["calendar", "create", "--every", "1d", "--prompt", "hi"]);
		const {
			events: [event],
			...rest
		} = JSON.parse(own.read("~/.po/calendar/events.json"));
		own.write({
			"~/.po/calendar/events.json": {
				...rest,
				events: Array.from({ length }, (_, n) => ({ ...event, id: `e${n}`, next: Date.now() })),
			},
		});
		const ms = await timed(() => succeed(own, ["calendar", "tick"]));
		if (own.model.requests.length !== length) throw new Error("Some events did not fire.");
		return ms;
	};
	for (const [name, measure] of Object.entries({ "jobs in a chain": chain, "events due at once": tick })) {
		const small = await measure(100);
		yield row(`100 ${name}`, "ms", { po: small });
		yield row(`${count(1000)} ${name}`, "ms", { po: await measure(1000), limit: small * 10 });
	}

	const modes = (packages) => ({ "~/.po/modes.yaml": { default: { packages } } });
	const boxes = { without: await sandbox(), with: await sandbox() };
	boxes.without.write(modes(["read"]));
	boxes.with.write(modes(["read", "calendar"]));
	const starts = await interleaved(21, {
		without: () => timed(() => boxes.without.request()),
		with: () => timed(() => boxes.with.request()),
	});
	yield row("An empty calendar, added to start-up", "ms", {
		po: median(starts.with.map((ms, round) => ms - starts.without[round])),
	});
	const [quiet, watching] = await Promise.all(Object.values(boxes).map(idleCpu));
	yield row("An empty calendar, added CPU in 10 idle seconds", "ms", { po: watching - quiet });
}

async function idleCpu(box) {
	const pi = box.rpc();
	const used = () => Number(readFileSync(`/proc/${pi.child.pid}/schedstat`, "utf8").split(" ")[0]) / 1e6;
	await pi.prompt("hi");
	// V8 collects garbage some seconds after a start.
	await sleep(15_000);
	const before = used();
	await sleep(10_000);
	return used() - before;
}
