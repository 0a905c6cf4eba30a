import { covers, followSpan, type Whereabouts } from "../../session/files/hunks.ts";
import { relocator } from "../../session/files/relocate.ts";
import type { Route, Snapshot, Snapshots } from "../../session/files/snapshots.ts";
import { type Span, Text } from "../../session/files/text.ts";

export interface Placement {
	/** Where the lines are now. With a `problem`, a guess. */
	span: Span;
	problem?: string;
}

export interface Current {
	path: string;
	digest: string;
	text: Text;
}

/** Finds lines of a snapshot in the file as it is now: exactly through Po's own edits, by content through others'. */
export function placer(snapshots: Snapshots, snapshot: Snapshot, current: Current): (span: Span) => Placement {
	const { first, gap, last } = snapshots.route(current.path, snapshot.digest, current.digest);
	const crossGap = gap.from === gap.to ? undefined : outsideChange(snapshots, gap, current);

	return (asked) => {
		const early = followSpan(asked, first);
		const knowsLineAbove = covers(snapshot.shown, { start: asked.start - 1, end: asked.start });
		const outside = crossGap?.(early.span, knowsLineAbove) ?? { span: early.span, intact: true };
		const { span, intact } = followSpan(outside.span, last);
		const isGap = asked.start === asked.end;
		const lines = isGap ? `the place after line ${asked.start}` : `lines ${asked.start + 1}-${asked.end}`;
		if (!wasShown(snapshot, asked)) return { span, problem: `you were not shown ${lines} under #${snapshot.tag}` };
		if (!outside.intact) return { span, problem: `the file changed, and ${lines} cannot be found for certain` };
		return early.intact && intact
			? { span }
			: { span, problem: `another edit since #${snapshot.tag} changed ${lines}` };
	};
}

/** A gap is known by the line on either side of it. */
function wasShown({ shown }: Snapshot, { start, end }: Span): boolean {
	if (start < end) return covers(shown, { start, end });
	return start === 0 || covers(shown, { start: start - 1, end }) || covers(shown, { start, end: end + 1 });
}

function outsideChange(
	snapshots: Snapshots,
	{ from, to }: Route["gap"],
	current: Current,
): (span: Span, knowsLineAbove: boolean) => Whereabouts {
	const [before, after] = [snapshots.content(from), snapshots.content(to)];
	const target = to === current.digest ? current.text : after && new Text(after);
	if (!before || !target) return (span) => ({ span, intact: false });
	const relocate = relocator(new Text(before), target);
	return ({ start, end }, knowsLineAbove) => {
		if (start < end) return relocate({ start, end });
		if (start === 0) return { span: { start, end }, intact: true };
		// An insertion stays with the neighbour that the model saw.
		const { span, intact } = relocate(knowsLineAbove ? { start: start - 1, end } : { start, end: end + 1 });
		const gap = knowsLineAbove ? span.end : span.start;
		return { span: { start: gap, end: gap }, intact };
	};
}
