import { existsSync, readFileSync, rmSync } from "node:fs";
import { realPath } from "../../config/places.ts";
import { followSpan, type Hunk, newSpans, type Whereabouts } from "../../session/files/hunks.ts";
import { relocator } from "../../session/files/relocate.ts";
import { digestOf } from "../../session/files/snapshots.ts";
import { type Span, Text } from "../../session/files/text.ts";
import { writeWhole } from "../../session/files/write-whole.ts";
import { type Change, openChange } from "./history.ts";
import type { VersionStore } from "./store.ts";

/**
 * Takes `chosen` back, newest first. Every file is worked out before any is written, so a refusal changes nothing.
 * `done` hears of each file as it is written.
 */
export function undo(
	store: VersionStore,
	history: Change[],
	chosen: Change[],
	done: (changes: Change[]) => void,
): void {
	const results = [...Map.groupBy(chosen, ({ path }) => path)].map(([path, changes]) => {
		let content: Buffer | null = existsSync(path) && realPath(path) === path ? readFileSync(path) : null;
		for (const change of changes.toReversed()) {
			const later = history.filter((other) => other.path === path && other.number > change.number);
			content = revert(store, change, content, later);
		}
		return { path, changes, content };
	});
	for (const { path, changes, content } of results) {
		if (content) writeWhole(path, content);
		else rmSync(path);
		done(changes);
	}
}

function revert(store: VersionStore, change: Change, current: Buffer | null, later: Change[]): Buffer | null {
	const refuse = (why: string): Error =>
		new Error(`Cannot undo ${change.number} (${change.name}): ${why}. Nothing was undone.`);
	if (!current) throw refuse("the file is gone");
	const digest = digestOf(current);
	if (change.before === null) {
		if (digest === change.after) return null;
		throw refuse("the file has changed since it was created");
	}
	const sides = openChange(store, change);
	if (!sides) throw refuse("its contents are no longer stored");
	const { before, after, hunks } = sides;
	if (digest === change.after) return Buffer.from(before.bom + before.bytes, "latin1");

	const now = new Text(current);
	const locate = throughRecorded(change.after, later, digest) ?? relocator(after, now);
	const parts = [now.bom === after.bom ? before.bom : now.bom];
	let line = 0;
	for (const [index, written] of newSpans(hunks).entries()) {
		const { span, intact } = locate(written);
		const { start, end } = hunks[index] as Hunk;
		const old = before.slice(start, end);
		const kept = now.slice(line, span.start);
		// A line without an ending can only be put back as the last, and nothing can be put back after one.
		const fits = (span.end >= now.count || /(^|\n)$/.test(old)) && (!old || !kept || kept.endsWith("\n"));
		const same = now.slice(span.start, span.end) === after.slice(written.start, written.end);
		if (!intact || !same || !fits || span.start < line) throw refuse("its lines have changed since");
		parts.push(kept, old);
		line = span.end;
	}
	return Buffer.from([...parts, now.slice(line, now.count)].join(""), "latin1");
}

/** Follows lines exactly, if recorded edits account for all that has happened to the file since. */
function throughRecorded(from: string, later: Change[], to: string): ((span: Span) => Whereabouts) | undefined {
	const steps: Hunk[][] = [];
	let digest = from;
	for (const { before, after, hunks } of later) {
		if (digest === to || before !== digest || !hunks) break;
		steps.push(hunks);
		digest = after;
	}
	return digest === to ? (span) => followSpan(span, steps) : undefined;
}
