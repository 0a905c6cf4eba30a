import { accessSync, constants, mkdirSync, readFileSync, statSync } from "node:fs";
import {
	createEditToolDefinition,
	createWriteToolDefinition,
	type ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../../config/diagnostic.ts";
import { findPlaces, realPath } from "../../config/places.ts";
import { reportingErrors } from "../../session/commands/command.ts";
import type { Feature } from "../../session/features.ts";
import type { FileChange, Version } from "../../session/files/changes.ts";
import { digestOf } from "../../session/files/snapshots.ts";
import { writeWhole } from "../../session/files/write-whole.ts";
import { notify } from "../../session/output.ts";
import type { Session } from "../../session/session.ts";
import type { AnyTool } from "../../session/tools.ts";
import { changeEntry } from "./entries.ts";
import { MAX_STORED_BYTES, VersionStore } from "./store.ts";

export default function fileEdit(session: Session, { cwd }: ExtensionContext): Feature {
	const { pi, events } = session;
	const store = new VersionStore(findPlaces(cwd).personal);
	let warned = false;

	events.on("fileChange", ({ ctx, tool, path, before, after, hunks }) => {
		if (!session.hasFeature("file-edit") || before?.digest === after.digest) return;
		// The file is already written, so a failure here must not read as a failed edit.
		try {
			changeEntry.append(pi, { tool, path, before: before?.digest ?? null, after: after.digest, hunks });
			for (const version of [before, after]) if (version) store.put(version);
		} catch (error) {
			if (!warned) notify(ctx, `Edits cannot be saved for undo: ${errorMessage(error)}`);
			warned = true;
		}
	});

	pi.registerCommand("edits", {
		description: "List this session's edits with diffs, or undo N, undo file PATH, undo turn N",
		handler: reportingErrors(async (argument, ctx) => {
			if (!session.hasFeature("file-edit")) throw new Error('This mode lacks the feature "file-edit".');
			await (await import("./command.ts")).runEdits(pi, store, argument, ctx);
		}),
	});

	/** Pi's tool, writing through Po. Its operations run inside Pi's queue for the file, so `before` is exact. */
	const recording = (create: typeof createEditToolDefinition | typeof createWriteToolDefinition): AnyTool => {
		const stock: AnyTool = create(cwd);
		return {
			...stock,
			execute: (id, input, signal, onUpdate, ctx) => {
				const operations = {
					access: async (path: string) => accessSync(path, constants.R_OK | constants.W_OK),
					mkdir: async (folder: string) => void mkdirSync(folder, { recursive: true }),
					readFile: async (path: string) => readFileSync(path),
					writeFile: async (path: string, text: string) => {
						const change = write(path, Buffer.from(text));
						if (change) events.emit("fileChange", { ctx, tool: stock.name, ...change });
					},
				};
				return (create(cwd, { operations }) as AnyTool).execute(id, input, signal, onUpdate, ctx);
			},
		};
	};
	return { wrappers: [recording(createEditToolDefinition), recording(createWriteToolDefinition)] };
}

/** Says what changed, unless the target is a device. */
function write(path: string, content: Buffer): Omit<FileChange, "ctx" | "tool"> | undefined {
	const stats = statSync(path, { throwIfNoEntry: false });
	const version = (bytes: Buffer): Version => ({ digest: digestOf(bytes), content: bytes });
	const isKept = stats?.isFile() && stats.size <= MAX_STORED_BYTES;
	const before = isKept ? version(readFileSync(path)) : stats ? { digest: "too-large" } : null;
	writeWhole(path, content);
	return stats && !stats.isFile() ? undefined : { path: realPath(path), before, after: version(content) };
}
