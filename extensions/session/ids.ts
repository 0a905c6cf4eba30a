import { randomInt } from "node:crypto";

/** Short enough to type. It starts with a letter, so that no model takes it for a number or a process ID. */
export function newId(): string {
	return `${String.fromCharCode(97 + randomInt(26))}${randomInt(100_000, 1_000_000)}`;
}
