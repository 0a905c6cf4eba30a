import { distance } from "fastest-levenshtein";

const MAX_LISTED = 20;

/** The allowed name that `found` most likely misspells, if any is close. */
export function nearestName(found: string, allowed: readonly string[]): string | undefined {
	const typed = found.toLowerCase();
	const [best] = byDistance(typed, allowed);
	if (best && distance(typed, best.toLowerCase()) <= Math.max(Math.min(2, typed.length - 1), typed.length / 3))
		return best;
	return typed ? allowed.find((name) => name.toLowerCase().includes(typed)) : undefined;
}

/** Says what was found, the nearest valid name and what is allowed. */
export function unknownName(kind: string, found: string, names: Iterable<string>): string {
	const allowed = [...new Set(names)];
	if (allowed.length === 0) return `Unknown ${kind} "${found}". None is defined.`;
	const nearest = nearestName(found, allowed);
	const extra = allowed.length - MAX_LISTED;
	const listed = extra > 0 ? [...byDistance(found, allowed).slice(0, MAX_LISTED), `and ${extra} more`] : allowed;
	return `Unknown ${kind} "${found}".${nearest ? ` Did you mean "${nearest}"?` : ""} Allowed: ${listed.join(", ")}.`;
}

function byDistance(found: string, names: readonly string[]): string[] {
	return names
		.map((name) => ({ name, edits: distance(found.toLowerCase(), name.toLowerCase()) }))
		.sort((a, b) => a.edits - b.edits)
		.map(({ name }) => name);
}

/** Matches a whole name against a pattern in which `*` stands for any characters. */
export function matchesPattern(pattern: string, name: string): boolean {
	const [head = "", ...parts] = pattern.split("*");
	const tail = parts.pop();
	if (tail === undefined) return name === head;
	if (!name.startsWith(head)) return false;
	let position = head.length;
	for (const part of parts) {
		position = name.indexOf(part, position);
		if (position < 0) return false;
		position += part.length;
	}
	return name.length - position >= tail.length && name.endsWith(tail);
}

/** Orders by code unit, so that prompts do not depend on the machine's locale. */
export function compareNames(a: string, b: string): number {
	return a < b ? -1 : a > b ? 1 : 0;
}
