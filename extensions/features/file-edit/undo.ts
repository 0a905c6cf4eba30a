import { existsSync, readFileSync, rmSync } from "node:fs";
import { realPath } from "../../config/places.ts";
import { followSpan, type Hunk, newSpans, type Whereabouts } from "../../session/files/hunks.ts";
import { relocator } from "../../session/files/relocate.ts";
import { digestOf } from "../../session/files/snapshots.ts";
import { applySplices, endedLines, lineSplice } from "../../session/files/splice.ts";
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
	let line = 0;
	const splices = newSpans(hunks).map((written, index) => {
		const { span, intact } = locate(written);
		const body = (text: Text, lines: Span): string => endedLines(text, lines).replace(/\r?\n$/, "");
		if (!intact || span.start < line || body(now, span) !== body(after, written))
			throw refuse("its lines have changed since");
		line = span.end;
		return lineSplice(now, span, endedLines(before, hunks[index] as Hunk));
	});
	const { text } = applySplices(now, splices);
	// The change may also have added or removed the BOM or the final newline.
	const finalEnding = (side: Text): string => side.ending(side.count - 1);
	const restoresEnd = finalEnding(now) === finalEnding(after) && !finalEnding(before) !== !finalEnding(after);
	const isLastLineBack =
		restoresEnd && before.count > 0 && text.content(text.count - 1) === before.content(before.count - 1);
	const bytes = isLastLineBack ? text.bytes.replace(/\r?\n$/, "") + finalEnding(before) : text.bytes;
	return Buffer.from((now.bom === after.bom ? before.bom : now.bom) + bytes, "latin1");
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
