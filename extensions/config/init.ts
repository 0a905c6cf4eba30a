import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { FILE_NAMES, type FileName, schemaPath, starterPath } from "./files.ts";
import { replaceFile } from "./replace-file.ts";

export interface InitOptions {
	/** Write a repository's files, in which every line is a comment, so that they override nothing until edited. */
	local: boolean;
	force: boolean;
}

/** Writes the starter files and their schemas into `folder`. Returns one line about each file. */
export function writeStarters(folder: string, options: InitOptions, names: readonly FileName[] = FILE_NAMES): string[] {
	for (const path of options.local ? [folder, join(folder, "schemas")] : []) {
		const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
		if (isLink) throw new Error(`${path} is a link. Po does not write where a repository's link points.`);
	}
	mkdirSync(join(folder, "schemas"), { recursive: true, mode: options.local ? undefined : 0o700 });
	return names.map((name) => {
		replaceFile(join(folder, "schemas", `${name}.json`), readFileSync(schemaPath(name), "utf8"));
		const path = join(folder, `${name}.yaml`);
		const text = starterText(name, options.local);
		let note = "";
		if (existsSync(path)) {
			if (!options.force) return `Kept ${path}`;
			if (readFileSync(path, "utf8") !== text) note = ` (the old file is ${backUp(path)})`;
		}
		replaceFile(path, text);
		return `Wrote ${path}${note}`;
	});
}

function starterText(name: FileName, local: boolean): string {
	const starter = readFileSync(starterPath(name), "utf8");
	const body = local
		? `# A name defined here replaces the personal one. Paths start at the repository's root.\n\n${starter.replace(/^(?=[^#\n])/gm, "# ")}`
		: starter;
	return `# yaml-language-server: $schema=./schemas/${name}.json\n${body}`;
}

export function backUp(path: string): string {
	let backup = `${path}.bak`;
	for (let count = 2; existsSync(backup); count++) backup = `${path}.bak${count}`;
	renameSync(path, backup);
	return backup;
}
