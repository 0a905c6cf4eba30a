import { accessSync, constants } from "node:fs";
import { delimiter, resolve } from "node:path";
import { attempt } from "../config/diagnostic.ts";
import { resolvePath } from "../config/places.ts";

/** The file that would run for `program`. */
export function findProgram(program: string, cwd: string): string | undefined {
	const folders = program.includes("/") ? [cwd] : (process.env.PATH ?? "").split(delimiter);
	return folders
		.map((folder) => resolvePath(resolve(cwd, folder), program))
		.find((path) => attempt([], path, () => accessSync(path, constants.X_OK) ?? true));
}
