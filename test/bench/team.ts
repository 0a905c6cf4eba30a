import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { calls } from "../support/model.ts";
import { PI } from "../support/sandbox.ts";
import { interleaved, median, peerStack, row, tokens } from "./measure.ts";

const CHILDREN = 32;
const mibOf = (pid) => Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
const until = async (isMet) => {
	for (const end = Date.now() + 60_000; !isMet(); await sleep(5)) if (Date.now() > end) throw new Error("Timed out.");
};

/** From the time at which Pi stores the reply with the call, just before it runs it, to the child's first request. */
function starter(box, call) {
	const pi = box.rpc();
	return async (round) => {
		const from = box.model.requests.length;
		const task = `Child ${round}.`;
		const isChild = ({ users }) => !users.includes("go") && users.join().includes(task);
		box.model.script.push(calls(call(task)));
		await pi.prompt("go");
		await until(() => box.model.requests.slice(from).some(isChild));
		await sleep(1500);
		const { entries } = await pi.send({ type: "get_entries" });
		const reply = entries.findLast(({ message }) => message?.stopReason === "toolUse");
		return performance.timeOrigin + box.model.requests.slice(from).find(isChild).at - Date.parse(reply.timestamp);
	};
}

export default async function* (sandbox) {
	const subagents = peerStack().filter((folder) => /pi-subagents|rpiv-todo/.test(folder));
	const [stock, peers, po] = [
		await sandbox({ packages: [] }),
		await sandbox({ packages: subagents }),
		await sandbox(),
	];
	const samples = await interleaved(15, {
		stock: starter(stock, (task) => ["bash", { command: `"${process.execPath}" "${PI}" -p "${task}" </dev/null` }]),
		peers: starter(peers, (task) => ["subagent", { agent: "delegate", task, async: false }]),
		po: starter(po, (task) => ["subagent", { action: "run", requests: [{ task }] }]),
	});
	const [plain, peer, own] = Object.values(samples).map(median);
	yield row("From the call to a child's first request", "ms", {
		stock: plain,
		peers: peer,
		po: own,
		limit: Math.min(plain, peer) / 5,
	});

	const declared = ({ model }, names) =>
		tokens(JSON.stringify(model.requests[0].body.tools.filter((tool) => names.test(tool.function.name))));
	yield row("`subagent` and `task`, declared", "tokens", {
		peers: declared(peers, /subagent|todo/),
		po: declared(po, /^(subagent|task)$/),
		limit: 450,
	});

	const hang = () => new Promise(() => {});
	const lone = stock.model.track("Alone", hang);
	const { pid } = stock.start(process.execPath, [PI, "-p", "Alone"], { stdio: "ignore" });
	await until(() => lone.requests.length === 1);
	const crowd = await sandbox();
	crowd.write({
		"~/.po/modes.yaml": readFileSync(
			new URL("../../extensions/config/starter/modes.yaml", import.meta.url),
			"utf8",
		).replace("- team #", `- { name: team, config: { maxConcurrent: ${CHILDREN} } } #`),
	});
	const pi = crowd.rpc();
	await pi.prompt("hi");
	const before = mibOf(pi.child.pid);
	const children = crowd.model.track("Wait", ...Array(CHILDREN).fill(hang));
	crowd.model.script.push(calls(["subagent", { action: "run", requests: Array(CHILDREN).fill({ task: "Wait" }) }]));
	await pi.prompt("go");
	await until(() => children.requests.length === CHILDREN);
	yield row(`Memory for a child, with ${CHILDREN}`, "MiB", {
		stock: mibOf(pid),
		po: (mibOf(pi.child.pid) - before) / CHILDREN,
		limit: mibOf(pid) / 10,
	});
}
