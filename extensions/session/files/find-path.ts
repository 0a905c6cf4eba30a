import { lstatSync } from "node:fs";
import {
	createReadToolDefinition,
	createWriteToolDefinition,
	type ExtensionContext,
	type ExtensionToolContext,
} from "@earendil-works/pi-coding-agent";

/**
 * The existing file that a path means to Pi's tools, which take `~`, file URLs and macOS's spellings of a name.
 * Pi does not export that lookup, so this has its `read` look, and gives it nothing to read.
 */
export async function findPath(path: string, ctx: ExtensionContext): Promise<string> {
	let found = path;
	const access = async (candidate: string): Promise<void> => {
		lstatSync(candidate);
		found = candidate;
	};
	const read = createReadToolDefinition(ctx.cwd, { operations: { access, readFile: async () => Buffer.alloc(0) } });
	await read.execute("", { path }, undefined, undefined, ctx as ExtensionToolContext);
	return found;
}

/** Likewise, the file that Pi's `write` would make. */
export async function findNewPath(path: string, ctx: ExtensionContext): Promise<string> {
	let found = path;
	const writeFile = async (candidate: string): Promise<void> => {
		found = candidate;
	};
	const write = createWriteToolDefinition(ctx.cwd, { operations: { writeFile, mkdir: async () => {} } });
	await write.execute("", { path, content: "" }, undefined, undefined, ctx as ExtensionToolContext);
	return found;
}
