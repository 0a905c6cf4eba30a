import { readdirSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { type ExtensionContext, formatSize } from "@earendil-works/pi-coding-agent";
import { isFolder } from "../../catalog/disk.ts";
import { artifactsFolder } from "../artifacts.ts";
import { openInEditor } from "../editor.ts";
import { inert, show } from "../output.ts";
import { pick } from "../picker.ts";
import type { Session } from "../session.ts";

const MAX_LISTED = 500;

/** Lists the artifacts, the newest first. In the terminal, the chosen one opens in the editor. */
export async function browseArtifacts(session: Session, ctx: ExtensionContext): Promise<void> {
	const folder = artifactsFolder(session, ctx);
	const entries = isFolder(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
	const files = entries
		.filter((entry) => entry.isFile())
		.map(({ parentPath, name }) => ({ path: join(parentPath, name), stats: statSync(join(parentPath, name)) }));
	if (files.length === 0) return show(ctx, "This session has no artifacts.");
	const items = files
		.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)
		.slice(0, MAX_LISTED)
		.map(({ path, stats }) => ({
			name: relative(folder, path),
			description: `${formatSize(stats.size)} · ${stats.mtime.toLocaleString()}`,
		}));
	await show(
		ctx,
		inert(
			[
				folder,
				...(ctx.mode === "tui" ? [] : items.map(({ name, description }) => `  ${name}  ${description}`)),
			].join("\n"),
		),
	);
	const [name] =
		(ctx.mode === "tui" &&
			(await pick(ctx, { title: "Artifacts", items, selected: [], verb: "open", nameWidth: 56 }))) ||
		[];
	if (name) await openInEditor(session, ctx, join(folder, name));
}
