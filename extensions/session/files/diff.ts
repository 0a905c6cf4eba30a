import { type EditToolDetails, generateUnifiedPatch } from "@earendil-works/pi-coding-agent";
import { growth, type Hunk } from "./hunks.ts";
import { fromBytes, type Span, type Text } from "./text.ts";

const CONTEXT = 4;
/** Diffing takes time in the square of the size, and nobody reads more. */
const MAX_DIFFED_LINES = 1000;
const MAX_SHOWN_WIDTH = 2000;
/** The patch is stored in the session, and a small edit of a huge line would put the line there twice. */
const MAX_PATCH_LENGTH = 256 * 1024;

/** Pi's diff and patch for a change. Only the lines around the hunks are compared, however long the file is. */
export function describeChange(path: string, before: Text, after: Text, hunks: readonly Hunk[]): EditToolDetails {
	const body = windows(hunks, before.count).map(([old, now]) => patchWindow(before, old, after, now));
	const patch = body.join("");
	const lines = patch.split("\n");
	const width = String(Math.max(before.count, after.count)).length;
	const shown: string[] = [];
	let [oldLine, newLine] = [0, 0];
	for (const line of lines) {
		const [, oldStart, newStart] = /^@@ -(\d+)\S* \+(\d+)/.exec(line) ?? [];
		if (oldStart) {
			[oldLine, newLine] = [Number(oldStart), Number(newStart)];
			if (oldLine > 1) shown.push(` ${" ".repeat(width)} ...`);
		} else if (/^[-+ ]/.test(line)) {
			const number = String(line[0] === "+" ? newLine : oldLine).padStart(width);
			shown.push(`${line[0]}${number} ${line.slice(1, MAX_SHOWN_WIDTH).replace(/\r$/, "")}`);
			if (line[0] !== "+") oldLine++;
			if (line[0] !== "-") newLine++;
		}
	}
	const extra = shown.length - MAX_DIFFED_LINES * 2;
	return {
		diff: (extra > 0 ? [...shown.slice(0, -extra), `... ${extra} more lines`] : shown).join("\n"),
		patch: patch.length > MAX_PATCH_LENGTH ? "" : `--- ${path}\n+++ ${path}\n${patch}`,
		firstChangedLine: hunks[0] && hunks[0].start + 1,
	};
}

/** Each run of neighbouring hunks with its context, before and after. */
function windows(hunks: readonly Hunk[], count: number): [Span, Span][] {
	const found: [Span, Span][] = [];
	let shift = 0;
	for (const hunk of hunks) {
		const [start, end] = [Math.max(0, hunk.start - CONTEXT), Math.min(count, hunk.end + CONTEXT)];
		const last = found.at(-1);
		const [old, now] = last && start <= last[0].end ? (found.pop() ?? last) : [{ start }, { start: start + shift }];
		shift += growth(hunk);
		found.push([
			{ start: old.start, end },
			{ start: now.start, end: end + shift },
		]);
	}
	return found;
}

function patchWindow(before: Text, old: Span, after: Text, now: Span): string {
	const [removed, added] = [fromBytes(before.slice(old.start, old.end)), fromBytes(after.slice(now.start, now.end))];
	const [oldSize, newSize] = [old.end - old.start, now.end - now.start];
	if (Math.max(oldSize, newSize) > MAX_DIFFED_LINES) {
		const marked = (sign: string, text: string): string =>
			text &&
			`${sign}${text.replace(/\n(?!$)/g, `\n${sign}`)}${text.endsWith("\n") ? "" : "\n\\ No newline at end of file\n"}`;
		const range = (start: number, size: number): string => `${start + Math.min(size, 1)},${size}`;
		return `@@ -${range(old.start, oldSize)} +${range(now.start, newSize)} @@\n${marked("-", removed)}${marked("+", added)}`;
	}
	return generateUnifiedPatch("", removed, added, CONTEXT)
		.replace(/^.*\n.*\n/, "")
		.replace(
			/(?<=^|\n)@@ -(\d+)(\S*) \+(\d+)/g,
			(_, a, size, b) => `@@ -${+a + old.start}${size} +${+b + now.start}`,
		);
}
