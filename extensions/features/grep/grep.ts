import { basename, dirname, isAbsolute, relative, resolve } from "node:path";
import {
	type createGrepToolDefinition,
	DEFAULT_MAX_BYTES,
	type ExtensionContext,
	formatSize,
	type GrepToolDetails,
	type ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import { isFolder } from "../../catalog/disk.ts";
import { oncePer } from "../../catalog/once.ts";
import { attempt } from "../../config/diagnostic.ts";
import { realPath } from "../../config/places.ts";
import { MAX_EDITABLE_BYTES, readEditable } from "../../session/files/editable.ts";
import { findPath } from "../../session/files/find-path.ts";
import { header, numbered } from "../../session/files/hashline.ts";
import { digestOf, type Snapshot, type SnapshotDetails, snapshotDetails } from "../../session/files/snapshots.ts";
import { Text } from "../../session/files/text.ts";
import type { Session } from "../../session/session.ts";
import { type Search, search } from "./search.ts";

export type GrepTool = ToolDefinition<
	ReturnType<typeof createGrepToolDefinition>["parameters"],
	(GrepToolDetails & SnapshotDetails) | undefined
>;

export async function runGrep(
	session: Session,
	...[id, input, signal, , ctx]: Parameters<GrepTool["execute"]>
): ReturnType<GrepTool["execute"]> {
	const target = await findPath(input.path || ".", ctx);
	const folder = isFolder(target) ? target : dirname(target);
	const scripted = session.snapshots.isScripted(id);
	const open = scripted ? () => undefined : opener(folder);
	// Files are opened as they match, while ripgrep is still at work.
	const found = await search(input, folder, folder === target ? "." : `./${basename(target)}`, signal, open);
	const seen: Snapshot[] = [];

	const rows = [...Map.groupBy(found.lines, ({ path }) => path)].flatMap(([path, lines]) => {
		const file = resolve(folder, path);
		// A script gets Pi's paths, which start at the searched folder. The model gets paths that edit takes.
		const name = scripted ? relative(folder, file) : pathFrom(ctx.cwd, file);
		const opened = open(path);
		const snapshot = opened && show(session, ctx, file, opened, lines);
		if (!snapshot)
			return lines.map(({ line, isMatch, text }) => [name, line + 1, ` ${text}`].join(isMatch ? ":" : "-"));
		seen.push(snapshot);
		return [header(name, snapshot.tag), ...lines.map(({ line, text }) => numbered(line, text))];
	});

	const linesTruncated = found.lines.some(({ truncated }) => truncated);
	const matchLimitReached = found.stoppedBy === "matches" ? found.limit : undefined;
	const notices = [
		matchLimitReached &&
			`${found.limit} matches limit reached. Use limit=${found.limit * 2} for more, or refine pattern`,
		found.stoppedBy === "bytes" && `${formatSize(DEFAULT_MAX_BYTES)} limit reached`,
		linesTruncated && "Some lines are truncated. Read them before editing them",
	].filter(Boolean);
	const text = [...rows, ...found.remarks].join("\n") || "No matches found";
	return {
		content: [{ type: "text", text: notices.length > 0 ? `${text}\n\n[${notices.join(". ")}]` : text }],
		details: { matchLimitReached, linesTruncated, ...snapshotDetails(...seen) },
	};
}

interface Opened {
	content: Buffer;
	text: Text;
	digest: string;
}

/** Reads each matched file once, up to a total size for one search. */
function opener(folder: string): (path: string) => Opened | undefined {
	let budget = MAX_EDITABLE_BYTES;
	return oncePer(String, (path: string) => {
		const content = attempt([], path, () => readEditable(resolve(folder, path), budget));
		if (typeof content !== "object") return undefined;
		budget -= content.length;
		return { content, text: new Text(content), digest: digestOf(content) };
	});
}

function show(
	{ snapshots }: Session,
	ctx: ExtensionContext,
	file: string,
	{ content, text, digest }: Opened,
	lines: Search["lines"],
): Snapshot | undefined {
	const whole = lines.filter(({ truncated }) => !truncated);
	// The file may have changed since ripgrep read it, and the tag must name what the model is shown.
	if (whole.some((match) => text.display(match.line) !== match.text)) return undefined;
	const shown = whole.map(({ line }) => ({ start: line, end: line + 1 }));
	return snapshots.show(ctx, realPath(file), content, shown, digest);
}

function pathFrom(cwd: string, file: string): string {
	const path = relative(cwd, file);
	return path.startsWith("..") || path.startsWith("~") || isAbsolute(path) ? file : path;
}
