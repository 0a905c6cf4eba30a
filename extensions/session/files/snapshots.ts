import { hash } from "node:crypto";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { MiB } from "../../config/text-file.ts";
import { tagFor } from "./hashline.ts";
import { type Hunk, mergeSpans } from "./hunks.ts";
import type { Span } from "./text.ts";

/** One state of one file, and the lines of it that the model has been shown. */
export interface Snapshot {
	/** A real path. */
	path: string;
	tag: string;
	digest: string;
	shown: Span[];
}

/** Part of a tool result's `details`, which the session file keeps. This is how tags outlive the process. */
export interface SnapshotDetails {
	snapshots?: { version: 1; seen: Snapshot[] };
}

/** One of Po's own edits, by which a line number of an older snapshot can be followed exactly. */
interface Step {
	from: string;
	to: string;
	hunks: Hunk[];
}

export interface Route {
	first: Hunk[][];
	gap: { from: string; to: string };
	last: Hunk[][];
}

const MAX_CONTENT_BYTES = 64 * MiB;
const MAX_CONTENTS = 500;
/** Of one file. Po's own edits are followed without content, so older versions serve only after an outside change. */
const MAX_VERSIONS = 8;
const MAX_STEPS = 256;

export function digestOf(content: Buffer): string {
	return hash("sha256", content).slice(0, 32);
}

export function snapshotDetails(...seen: Snapshot[]): SnapshotDetails {
	return { snapshots: { version: 1, seen } };
}

/** What `read` and `grep` have shown and `edit` may rely on. */
export class Snapshots {
	private byPath: Map<string, Snapshot[]> | undefined;
	/** Least recently used first. A snapshot whose content has left still serves while its file is unchanged. */
	private readonly contents = new Map<string, { path: string; content: Buffer }>();
	private readonly steps = new Map<string, Step[]>();
	private readonly scripted = new Set<string>();

	constructor(pi: ExtensionAPI) {
		pi.on("session_tree", () => {
			this.byPath = undefined;
		});
		pi.on("tool_call", ({ toolCallId, parentToolCallId }) => {
			if (parentToolCallId) this.scripted.add(toolCallId);
		});
		pi.on("tool_execution_end", ({ toolCallId }) => void this.scripted.delete(toolCallId));
	}

	/** Whether a script made this call. Its result is then not shown to the model. */
	isScripted(toolCallId: string): boolean {
		return this.scripted.has(toolCallId);
	}

	of(ctx: ExtensionContext, path: string): readonly Snapshot[] {
		return this.ledger(ctx).get(path) ?? [];
	}

	/** Notes that `shown` of this content reaches the model. No two contents of a file ever share a tag. */
	show(ctx: ExtensionContext, path: string, content: Buffer, shown: Span[], digest = digestOf(content)): Snapshot {
		this.keep(path, digest, content);
		const known = this.of(ctx, path);
		let tag = known.find((snapshot) => snapshot.digest === digest)?.tag;
		for (let tries = 0; !tag; tries++) {
			const candidate = tagFor(digest, tries);
			if (!known.some((snapshot) => snapshot.tag === candidate)) tag = candidate;
		}
		const snapshot = { path, tag, digest, shown: mergeSpans(shown) };
		add(this.ledger(ctx), snapshot);
		return snapshot;
	}

	content(digest: string): Buffer | undefined {
		return this.contents.get(digest)?.content;
	}

	recentContents(count: number): Buffer[] {
		return [...this.contents.values()].slice(-count).map(({ content }) => content);
	}

	keep(path: string, digest: string, content: Buffer): void {
		this.contents.delete(digest);
		this.contents.set(digest, { path, content });
		let [bytes, versions] = [0, 0];
		for (const [key, kept] of [...this.contents].reverse()) {
			bytes += kept.content.length;
			if (kept.path === path) versions++;
			const isSurplus = bytes > MAX_CONTENT_BYTES || (kept.path === path && versions > MAX_VERSIONS);
			if (isSurplus && key !== digest) this.contents.delete(key);
		}
		const [oldest] = this.contents.keys();
		if (oldest && this.contents.size > MAX_CONTENTS) this.contents.delete(oldest);
	}

	recordStep(path: string, step: Step): void {
		this.steps.set(path, [...(this.steps.get(path) ?? []).slice(1 - MAX_STEPS), step]);
	}

	/** The way from one content to another: Po's own edits at each end, and between them a `gap` that others made. */
	route(path: string, from: string, to: string): Route {
		const steps = this.steps.get(path) ?? [];
		const route: Route = { first: [], gap: { from, to }, last: [] };
		const { gap } = route;
		let end = steps.length;
		for (let step = steps[end - 1]; gap.to !== from && step?.to === gap.to; step = steps[--end - 1]) {
			route.last.unshift(step.hunks);
			gap.to = step.from;
		}
		let next = steps.slice(0, end).findLastIndex((step) => step.from === from);
		for (let step = steps[next]; gap.from !== gap.to && next < end && step?.from === gap.from; step = steps[++next]) {
			route.first.push(step.hunks);
			gap.from = step.to;
		}
		return route;
	}

	private ledger({ sessionManager }: ExtensionContext): Map<string, Snapshot[]> {
		if (this.byPath) return this.byPath;
		this.byPath = new Map();
		for (const entry of sessionManager.getBranch()) {
			if (entry.type !== "message" || entry.message.role !== "toolResult") continue;
			const stored = (entry.message.details as SnapshotDetails | undefined)?.snapshots;
			for (const snapshot of stored?.version === 1 ? stored.seen : []) add(this.byPath, snapshot);
		}
		return this.byPath;
	}
}

function add(ledger: Map<string, Snapshot[]>, snapshot: Snapshot): void {
	const known = ledger.get(snapshot.path) ?? [];
	const same = known.find(({ tag }) => tag === snapshot.tag);
	if (same) same.shown = mergeSpans([...same.shown, ...snapshot.shown]);
	else known.push({ ...snapshot });
	ledger.set(snapshot.path, known);
}
