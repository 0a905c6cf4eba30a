import { hash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

export interface Places {
	/** `~/.po`, or `PO_HOME`. */
	personal: string;
	/** The Git root, or the working folder outside Git. */
	repository: string;
	/** The repository's `.po`, unless it is missing or is the personal folder itself. */
	local: string | undefined;
}

export function findPlaces(cwd: string): Places {
	const personal = resolvePath(cwd, process.env.PO_HOME || "~/.po");
	const repository = gitRoot(cwd) ?? cwd;
	const local = join(repository, ".po");
	return { personal, repository, local: existsSync(local) && !samePath(local, personal) ? local : undefined };
}

/** `path.resolve`, with `~` for the home folder. */
export function resolvePath(base: string, path: string): string {
	return resolve(base, path.replace(/^~(?=$|\/)/, homedir));
}

/** The real path of something that exists, or else the path itself. */
export function realPath(path: string): string {
	return existsSync(path) ? realpathSync.native(path) : path;
}

export function samePath(a: string, b: string): boolean {
	return realPath(a) === realPath(b);
}

function gitRoot(folder: string): string | undefined {
	if (existsSync(join(folder, ".git"))) return folder;
	return dirname(folder) === folder ? undefined : gitRoot(dirname(folder));
}

/** For a program or an argument, which must not be made absolute. */
export function expandHome(word: string): string {
	return word.replace(/^~(?=\/)/, homedir);
}

/** Names a repository among Po's own files. */
export function repositoryKey(repository: string): string {
	return hash("sha256", realPath(repository)).slice(0, 16);
}
