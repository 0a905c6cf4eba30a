import { EventEmitter } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { applyEdits } from "../../../extensions/features/edit/apply.ts";
import { editFile } from "../../../extensions/features/edit/edit.ts";
import { findHunks } from "../../../extensions/session/files/find-hunks.ts";
import { growth, newSpans } from "../../../extensions/session/files/hunks.ts";
import { Snapshots } from "../../../extensions/session/files/snapshots.ts";
import { Text } from "../../../extensions/session/files/text.ts";
import { sandbox } from "../../support/index.ts";

// The model: a file is a list of line objects. An edit is right if it replaces the very objects that were read.

const ctx = { sessionManager: { getBranch: () => [] } };
const eol = fc.constantFrom("\n", "\n", "\r\n");
/** `null` stands for a line like no other. The rest are the lines that real files repeat. */
const line = fc.record({ text: fc.constantFrom(null, null, null, "", "}", "x", "caf\xe9"), eol });
const file = fc.record({
	bom: fc.constantFrom("", "\xef\xbb\xbf"),
	lines: fc.array(line, { minLength: 1, maxLength: 14, size: "max" }),
	open: fc.boolean(),
});
const change = fc.record({ at: fc.nat(), size: fc.nat(3), count: fc.nat(3) });
const outside = fc.record({
	kind: fc.constantFrom("replace", "replace", "copy"),
	at: fc.nat(),
	size: fc.nat(3),
	count: fc.nat(2),
	from: fc.nat(),
});

function render({ bom, open }, lines) {
	const text = lines.map(({ text, eol }) => text + eol).join("");
	return Buffer.from(bom + (open && lines.at(-1)?.text ? text.slice(0, -lines.at(-1).eol.length) : text), "latin1");
}

/**
 * Where `target` is in `lines`. Which of two equal neighbours was added or deleted is more than bytes can tell, so
 * the same text around a line that is itself still there counts too.
 */
function placeOf(target, lines) {
	const places = target.flatMap((old, index) => (lines.includes(old) ? [lines.indexOf(old) - index] : []));
	const place = places.find((at) => target.every(({ text }, index) => lines[at + index]?.text === text));
	expect(place, "the edit landed, though its lines are gone").toBeDefined();
	return place;
}

test("whatever else happens to a file, an edit gives the right bytes or leaves it untouched", async () => {
	const path = (await sandbox()).path("file");
	const tally = { fresh: 0, moved: 0, refused: 0 };
	const holds = (spec, outsideChanges, changes) => {
		let serial = 0;
		const unique = (prefix, ending) => ({ text: `${prefix}${++serial}`, eol: ending });
		const read = spec.lines.map(({ text, eol }) => (text === null ? unique("u", eol) : { text, eol }));
		const session = { snapshots: new Snapshots({ on() {} }), events: new EventEmitter() };
		const shape = { ...spec };
		const asRead = render(shape, read);
		const { tag } = session.snapshots.show(ctx, path, asRead, [{ start: 0, end: read.length }]);

		const lines = [...read];
		for (const { kind, at, size, count, from } of outsideChanges) {
			const copied = lines
				.slice(from % (lines.length || 1))
				.slice(0, size)
				.map((old) => ({ ...old }));
			const added = kind === "copy" ? copied : Array.from({ length: count }, () => unique("o", "\n"));
			lines.splice(at % (lines.length + 1), kind === "copy" ? 0 : size, ...added);
		}
		// Lines that were copied and then deleted have moved, to any eye. Such a history has no one right answer.
		const gone = read.filter((old) => !lines.includes(old));
		fc.pre(!gone.some((old) => lines.some((now) => now.text === old.text && !read.includes(now))));
		writeFileSync(path, render(spec, lines));

		let edited = false;
		for (const { at, size, count } of changes) {
			const start = at % (read.length + (size ? 0 : 1));
			const target = read.slice(start, start + size);
			const anchor = size ? target[0] : read[start - 1];
			// The model has no word for the place after a line that an earlier call replaced.
			if (edited && !size && anchor && !lines.includes(anchor)) continue;
			const texts = Array.from({ length: size ? count : count + 1 }, () => `n${++serial}`);
			const content = texts.join("\n");
			const edit = size ? { from: start + 1, to: start + target.length, content } : { after: start, content };
			const before = readFileSync(path);
			const isFresh = before.equals(asRead);
			if (editFile(session, ctx, path, { path, tag, edits: [edit] }).isError) {
				expect([readFileSync(path), isFresh]).toEqual([before, false]);
				tally.refused++;
				continue;
			}
			tally[isFresh ? "fresh" : "moved"]++;
			edited = true;
			const place = anchor ? placeOf(size ? target : [anchor], lines) + (size ? 0 : 1) : 0;

			shape.open &&= Boolean(lines.at(-1)?.text);
			if (shape.open) lines.at(-1).eol = lines.at(-2)?.eol ?? "\n";
			const last = Math.max(0, place + target.length - 1);
			const ending = (i) => lines[i === texts.length - 1 ? last : Math.min(place + i, last)]?.eol ?? "\n";
			lines.splice(place, target.length, ...texts.map((text, i) => ({ text, eol: ending(i) })));
			expect(readFileSync(path, "latin1")).toBe(render(shape, lines).toString("latin1"));
		}
	};
	const histories = [file, fc.array(outside, { maxLength: 2 }), fc.array(change, { minLength: 1, maxLength: 3 })];
	await fc.assert(fc.property(...histories, holds), { seed: 5, numRuns: 5000 });
	expect(Math.min(...Object.values(tally))).toBeGreaterThan(500);
});

test("text and line edits in one call change just their matches, and every line outside the hunks is as it was", async () => {
	const text = fc.string({ unit: fc.constantFrom("a", "b", "\n"), maxLength: 4, size: "max" });
	const piece = fc.record({ kept: text, old: text, now: text, framed: fc.boolean() });
	const holds = (pieces, tail, ending, atTop) => {
		const edits = pieces.map(({ old, now, framed }, i) => ({
			oldText: `${i}${old}`,
			newText: framed ? `${i}${now}` : now,
		}));
		const file = (key, top) =>
			`${top}top\n${pieces.map(({ kept }, i) => kept + edits[i][key]).join("")}${tail}`.replaceAll("\n", ending);
		const before = new Text(Buffer.from(file("oldText", "")));
		const lineEdits = atTop ? [{ start: 0, end: 0, content: "new" }] : [];
		const { content, text: after, hunks } = applyEdits(before, [...edits, ...lineEdits]);
		expect(content.toString()).toBe(file("newText", atTop ? "new\n" : ""));
		const outside = (lines, spans) =>
			Array.from({ length: lines.count }, (_, i) => i)
				.filter((i) => !spans.some(({ start, end }) => start <= i && i < end))
				.map((i) => lines.content(i));
		for (const found of [hunks, findHunks(before, after)]) {
			expect(outside(after, newSpans(found))).toEqual(outside(before, found));
			expect(before.count + found.reduce((sum, hunk) => sum + growth(hunk), 0)).toBe(after.count);
		}
	};
	const calls = [fc.array(piece, { minLength: 1, maxLength: 3 }), text, fc.constantFrom("\n", "\r\n"), fc.boolean()];
	await fc.assert(fc.property(...calls, holds), { seed: 6, numRuns: 4000 });
});

test("stored contents stay within their bound", () => {
	const snapshots = new Snapshots({ on() {} });
	const megabyte = Buffer.alloc(2 ** 20);
	for (let index = 0; index < 200; index++) snapshots.keep(`file ${index}`, String(index), megabyte);
	expect(snapshots.recentContents(200)).toHaveLength(64);
});
