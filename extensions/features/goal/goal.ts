import { randomUUID } from "node:crypto";
import { EntryKind } from "../../session/entries.ts";

export interface GoalSpec {
	text: string;
	/** A command that must pass before the goal counts as complete. */
	check?: string;
	tokenLimit?: number;
}

export interface Goal extends GoalSpec {
	id: string;
	startedAt: number;
	status: "active" | "paused" | "blocked" | "complete" | "cleared";
	/** Why it is not active: the reason or the summary. */
	note?: string;
	/** Model requests, and their tokens without cache reads. */
	used: Usage;
	/** What had been used when the user last resumed it, which is where the limits count from. */
	base: Usage;
}

export interface Usage {
	turns: number;
	tokens: number;
}

export const goalEntry = new EntryKind<Goal>("po-goal", 1);

const MAX_TEXT = 8000;
const OPTION = /^--(tokens|check)(?:=|\s+)(?:"((?:\\.|[^"\\])*)"|'([^']*)'|([^\s"']\S*))(?:\s+|$)/;

export function newGoal({ text, check, tokenLimit }: GoalSpec): Goal {
	const none = { turns: 0, tokens: 0 };
	return {
		text,
		check,
		tokenLimit,
		id: randomUUID(),
		startedAt: Date.now(),
		status: "active",
		used: none,
		base: none,
	};
}

export function isOpen(goal: Goal | undefined): goal is Goal {
	return goal !== undefined && goal.status !== "complete" && goal.status !== "cleared";
}

/** Reads `[--tokens N] [--check "command"] text`. The options may also follow the text. */
export function parseSpec(argument: string): GoalSpec {
	const spec: GoalSpec = { text: "" };
	let rest = argument;
	for (let at = rest.search(/(?<!\S)--(?:tokens|check)\b/); at >= 0; at = rest.search(/(?<!\S)--(?:tokens|check)\b/)) {
		const [written, name, double, single, bare] = OPTION.exec(rest.slice(at)) ?? [];
		const value = double?.replace(/\\(["\\])/g, "$1") ?? single ?? bare;
		if (!written || !value)
			throw new Error('--tokens needs a number, and --check a command in quotes: --check "npm test".');
		// In the middle of the text, an option is a word of it.
		if (at > 0 && !/^(?:--|$)/.test(rest.slice(at + written.length))) break;
		if (name === "check") spec.check = value;
		else spec.tokenLimit = parseTokens(value);
		rest = rest.slice(0, at) + rest.slice(at + written.length);
	}
	if (/^--\w/.test(rest)) throw new Error(`Unknown option ${rest.split(/\s/, 1)[0]}. There are --tokens and --check.`);
	if (rest.length > MAX_TEXT)
		throw new Error(`A goal may have ${MAX_TEXT} characters. Put the details in a file, and name it.`);
	return { ...spec, text: rest.trim() };
}

function parseTokens(text: string): number {
	const [, digits = "", unit = ""] = /^(\d{1,3}(?:[,_]\d{3})+|\d+(?:\.\d+)?)([km]?)$/i.exec(text) ?? [];
	const count = Number(digits.replace(/[,_]/g, "")) * 1000 ** ["", "k", "m"].indexOf(unit.toLowerCase());
	if (!(count >= 1) || (!unit && digits.includes(".")))
		throw new Error(`--tokens needs a number such as 50000 or 100k, not "${text}".`);
	return Math.round(count);
}
