import { plain } from "../plain.ts";
import type { Filter } from "./rules.ts";

/** After a failure, the last lines may be all that says how far the program got. */
const RAW_TAIL_LINES = 5;

/** Drops a program's known noise, and counts the lines that went. */
export function applyFilter(filter: Filter, output: string, failed: boolean): { text: string; dropped: number } {
	const { noise, heading, report, trailer } = filter;
	const lines = plain(output).trimEnd().split("\n");
	const kept: string[] = [];
	let pending: string | undefined;
	let inReport = false;
	let afterNoise = false;
	for (const [index, line] of lines.entries()) {
		inReport = Boolean(report?.start.test(line) || (inReport && !report?.end?.test(line)));
		const mayDrop = !inReport && !(failed && index >= lines.length - RAW_TAIL_LINES);
		afterNoise = mayDrop && Boolean(noise.test(line) || (afterNoise && trailer?.test(line)));
		if (afterNoise) pending = undefined;
		else if (mayDrop && heading?.test(line)) pending = line;
		else if (!(mayDrop && line === "" && !kept.at(-1))) {
			kept.push(...(pending ? [pending] : []), line);
			pending = undefined;
		}
	}
	if (pending) kept.push(pending);
	return { text: kept.join("\n"), dropped: lines.length - kept.length };
}
