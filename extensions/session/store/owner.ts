import { startOf } from "../../../native/processes.js";

/** This process, in a form that a later one with the same ID does not match. */
export function thisOwner(): string {
	return `${process.pid}-${startOf(process.pid)}`;
}

export function isAlive(owner: string): boolean {
	const pid = Number.parseInt(owner, 10);
	return pid > 0 && owner === `${pid}-${startOf(pid)}`;
}
