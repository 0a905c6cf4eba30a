import { lstatSync } from "node:fs";
import { createReadToolDefinition, type ExtensionToolContext } from "@earendil-works/pi-coding-agent";

/**
 * The existing file that a path means to Pi's tools, which take `~`, file URLs and macOS's spellings of a name.
 * Pi does not export that lookup, so this has its `read` look, and gives it nothing to read.
 */
export async function findPath(path: string, ctx: ExtensionToolContext): Promise<string> {
	let found = path;
	const access = async (candidate: string): Promise<void> => {
		lstatSync(candidate);
		found = candidate;
	};
	const read = createReadToolDefinition(ctx.cwd, { operations: { access, readFile: async () => Buffer.alloc(0) } });
	await read.execute("", { path }, undefined, undefined, ctx);
	return found;
}
