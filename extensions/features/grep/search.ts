import { DEFAULT_MAX_BYTES, type GrepToolInput, truncateLine } from "@earendil-works/pi-coding-agent";
import { type RipgrepLine, ripgrep } from "../../../native/ripgrep.ts";

export interface Search {
	lines: (RipgrepLine & { truncated: boolean })[];
	remarks: string[];
	limit: number;
	stoppedBy: "matches" | "bytes" | undefined;
}

const DEFAULT_LIMIT = 100;

/** Searches `target` from `cwd`, within Pi's limits on matches, bytes and line length. */
export async function search(
	input: GrepToolInput,
	cwd: string,
	target: string,
	signal: AbortSignal | undefined,
	onMatch: (path: string) => void,
): Promise<Search> {
	const context = Math.min(Math.max(0, Math.floor(input.context ?? 0)), DEFAULT_MAX_BYTES);
	const limit = Math.max(1, Math.floor(input.limit ?? DEFAULT_LIMIT));
	const found: Search = { lines: [], remarks: [], limit, stoppedBy: undefined };
	let matches = 0;
	let bytes = 0;
	let lastMatch: RipgrepLine | undefined;

	const take = (line: RipgrepLine | string): boolean => {
		if (typeof line === "string") return found.remarks.push(line) < DEFAULT_LIMIT;
		const isFull = matches === limit;
		// Only a further match shows that the limit cut something off. The last match keeps its context.
		if (isFull && line.isMatch) found.stoppedBy = "matches";
		if (isFull && !(line.path === lastMatch?.path && line.line <= lastMatch.line + context)) return !found.stoppedBy;
		const { text, wasTruncated } = truncateLine(line.text);
		bytes += Buffer.byteLength(line.path === found.lines.at(-1)?.path ? text : line.path + text) + 8;
		if (bytes > DEFAULT_MAX_BYTES) found.stoppedBy = "bytes";
		else found.lines.push({ ...line, text, truncated: wasTruncated });
		if (line.isMatch && !isFull) {
			[matches, lastMatch] = [matches + 1, line];
			onMatch(line.path);
		}
		return found.stoppedBy !== "bytes";
	};
	const args = [
		"--hidden",
		`--context=${context}`,
		...(input.ignoreCase ? ["--ignore-case"] : []),
		...(input.literal ? ["--fixed-strings"] : []),
		// ripgrep matches no glob that starts with "./".
		...(input.glob ? [`--glob=${input.glob.replace(/^(!?)(\.\/)+/, "$1")}`] : []),
		"--glob=!.git/",
		...["--", input.pattern, target],
	];
	const complaint = await ripgrep({ args, cwd, signal, take });
	if (complaint && found.lines.length === 0) throw new Error(complaint);
	if (complaint) found.remarks.push(complaint);
	return found;
}
