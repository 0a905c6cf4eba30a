// JavaScript, because reaper.js runs it after Pi is gone, and Node runs no TypeScript under node_modules.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { uptime } from "node:os";

/**
 * @typedef {object} Process
 * @property {number} pid
 * @property {number} parent
 * @property {number} group
 * @property {number} started Seconds since the machine started.
 * @property {string} command
 * @property {() => string} environment
 */

/**
 * The machine's live processes. On Linux, `firstPid` skips those with lower IDs unless IDs have wrapped around.
 *
 * @returns {Process[]}
 */
export function listProcesses(firstPid = 0) {
	if (process.platform !== "linux") return fromPs();
	const lastPid = Number(proc("sys/kernel/ns_last_pid"));
	const least = lastPid >= firstPid ? firstPid : 0;
	const names = least > 0 && least === lastPid ? [String(least)] : readdirSync("/proc");
	return names.flatMap((name) => (Number(name) >= least && fromProc(name)) || []);
}

/** @param {string} pid @returns {Process | undefined} */
function fromProc(pid) {
	// The name, in parentheses, may hold anything.
	const [state, parent, group, ...rest] = proc(`${pid}/stat`)
		.replace(/^.*\) /s, "")
		.split(" ");
	if (!state || state === "Z") return undefined;
	return {
		pid: Number(pid),
		parent: Number(parent),
		group: Number(group),
		started: Number(rest[16]) / 100,
		get command() {
			return proc(`${pid}/cmdline`).replaceAll("\0", " ").trim();
		},
		environment: () => proc(`${pid}/environ`),
	};
}

/** Empty if the process has gone or is someone else's. @param {string} path @returns {string} */
function proc(path) {
	try {
		return readFileSync(`/proc/${path}`, "utf8");
	} catch {
		return "";
	}
}

/** On macOS, `-E` appends the environment to the command. @returns {Process[]} */
function fromPs() {
	const columns = "pid=,ppid=,pgid=,etime=,state=,command=";
	const table = execFileSync("ps", ["-axwwE", "-o", columns], { encoding: "utf8", maxBuffer: 2 ** 28 });
	const now = uptime();
	return Array.from(table.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\S+) +[^Z\s]\S* +(.*)$/gm), (row) => {
		const [, pid, parent, group, elapsed = "", line = ""] = row;
		const [seconds = 0, minutes = 0, hours = 0, days = 0] = elapsed.split(/[-:]/).map(Number).reverse();
		return {
			pid: Number(pid),
			parent: Number(parent),
			group: Number(group),
			started: now - (seconds + 60 * (minutes + 60 * (hours + 24 * days))),
			command: line.replace(/ [A-Za-z_]\w*=.*/, ""),
			environment: () => line,
		};
	});
}

/** When a live process started, which tells it from a later one with its ID. @param {number} pid @returns {number | undefined} */
export function startOf(pid) {
	if (process.platform === "linux") return fromProc(String(pid))?.started;
	try {
		// Elsewhere the time would take a run of `ps`.
		return process.kill(pid, 0) ? 0 : undefined;
	} catch {
		return undefined;
	}
}
