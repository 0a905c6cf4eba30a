import { setTimeout as sleep } from "node:timers/promises";
import { listProcesses } from "./processes.js";

/**
 * What is known of a command's processes. No ID is trusted alone, because the system hands IDs out again.
 *
 * @typedef {object} Tree
 * @property {string} mark Inherited in `MARK_VARIABLE`, so it finds a daemon that has left its parent and group.
 * @property {number} pid The shell, which leads a process group.
 * @property {number} started When the shell started, in seconds since the machine did.
 * @property {"running" | "exited" | "group-gone"} shell
 */

/** @typedef {import("./processes.js").Process} Process */

export const MARK_VARIABLE = "PO_RUNS";

/** `ps` gives a start time in whole seconds. */
const CLOCK_SLACK_SECONDS = 2;
const POLL_MS = 20;

/**
 * The processes of `trees`: those that bear the mark, those in the shell's group, `known` ones, and all below them.
 *
 * @param {Tree[]} trees
 * @param {Process[]} table
 * @param {Process[]} known
 * @returns {Process[]}
 */
export function membersOf(trees, table, known = []) {
	/** @type {(a: { started: number }, b: { started: number }) => boolean} */
	const sameStart = (a, b) => Math.abs(a.started - b.started) <= CLOCK_SLACK_SECONDS;
	// A group keeps its ID while it has a member. A stranger under the shell's ID means that the group has gone.
	const groups = trees.flatMap((tree) => {
		const holder = table.find(({ pid }) => pid === tree.pid);
		const isOurs = holder ? tree.shell === "running" && sameStart(holder, tree) : tree.shell !== "group-gone";
		return isOurs ? [tree.pid] : [];
	});
	const earliest = Math.min(...trees.map(({ started }) => started)) - CLOCK_SLACK_SECONDS;
	const members = new Set(
		table.filter((candidate) => {
			if (candidate.started < earliest) return false;
			if (groups.includes(candidate.group)) return true;
			if (known.some((old) => old.pid === candidate.pid && sameStart(old, candidate))) return true;
			const environment = candidate.environment();
			return trees.some(({ mark }) => environment.includes(mark));
		}),
	);
	const children = Map.groupBy(table, ({ parent }) => parent);
	for (const { pid } of members) for (const child of children.get(pid) ?? []) members.add(child);
	return [...members];
}

/**
 * Asks every process of `trees` to end, and kills what is left after `graceMs`.
 *
 * @param {Tree[]} trees
 * @param {number} graceMs
 * @returns {Promise<void>}
 */
export async function endTrees(trees, graceMs) {
	const start = Date.now();
	let members = trees.length > 0 ? membersOf(trees, listProcesses()) : [];
	signal(members, "SIGTERM");
	// The second limit is for a process that cannot be killed, such as another user's.
	while (members.length > 0 && Date.now() < start + graceMs + 2000) {
		await sleep(POLL_MS);
		members = membersOf(trees, listProcesses(), members);
		if (Date.now() >= start + graceMs) signal(members, "SIGKILL");
	}
}

/** @param {Process[]} processes @param {NodeJS.Signals} name @returns {void} */
function signal(processes, name) {
	for (const { pid } of processes) reaches(pid, name);
}

/** Whether the signal was sent. A negative `pid` is a group, and signal 0 only asks.
 * @param {number} pid @param {NodeJS.Signals | 0} name @returns {boolean} */
export function reaches(pid, name) {
	try {
		return process.kill(pid, name);
	} catch {
		return false;
	}
}
