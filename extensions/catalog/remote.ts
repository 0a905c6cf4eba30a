import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { isRecord } from "../config/record.ts";
import { optionalText } from "./disk.ts";

export type GitSource = { kind: "git"; url: string; revision: string; path: string };
export type NpmSource = { kind: "npm"; name: string; version: string; registry: string | undefined };

/** A plugin's source elsewhere, and its entry in the cache. The entry's name changes whenever the source does. */
export interface Remote {
	source: GitSource | NpmSource;
	entry: string;
	/** The plugin's folder within the entry. */
	root: string;
}

export const COMMIT_ID = /^(?:[\da-f]{40}|[\da-f]{64})$/i;
/** What an entry has fetched, beside its `source.json`. */
export const FILES = "files";

/** Throws if Po cannot fetch the source, or must not. */
export function toRemote(descriptor: unknown, personal: string): Remote {
	const fields = isRecord(descriptor) ? descriptor : {};
	const source = fields.source === "npm" ? npmSource(fields) : gitSource(fields);
	const inner = source.kind === "git" ? source.path : join("node_modules", source.name);
	const entry = join(personal, "plugin-cache", hash("sha256", JSON.stringify(source)).slice(0, 16));
	return { source, entry, root: join(entry, FILES, inner) };
}

export function isCached({ entry }: Remote): boolean {
	return existsSync(entry);
}

function gitSource(fields: Record<string, unknown>): GitSource {
	if (!["github", "url", "git-subdir"].includes(String(fields.source))) {
		const kinds = "It fetches github, url, git-subdir and npm";
		throw new Error(
			`Po does not fetch a source of the kind "${fields.source}". ${kinds}. Put a copy in plugins.roots.`,
		);
	}
	const [given = "", sha, ref, path = "."] = [fields.repo ?? fields.url, fields.sha, fields.ref, fields.path].map(
		optionalText,
	);
	const option = [given, sha, ref, path].find((value) => value?.startsWith("-"));
	if (option) throw new Error(`Refused the source: "${option}" looks like a Git option.`);
	const url = /^\w[\w.-]*\/[\w.-]+$/.test(given) ? `https://github.com/${given.replace(/\.git$/, "")}.git` : given;
	if (!/^(?:(?:https?|ssh|git|file):\/\/[^-]|\w[\w.-]*@\w[\w.-]*:)/.test(url) && !isAbsolute(url)) {
		throw new Error("Refused the source: it needs owner/repo, or an https, http, ssh, git or file URL.");
	}
	if (sha && !COMMIT_ID.test(sha)) throw new Error(`Refused the source: sha must be a full commit ID, not "${sha}".`);
	if (ref && /[\s:*+^~]/.test(ref.replace(/(?<=.)\+/g, "")))
		throw new Error(`Refused the source: "${ref}" is no branch or tag.`);
	const parts = path.split(/[\\/]/).filter((part) => part && part !== ".");
	if (parts.includes("..") || isAbsolute(path)) throw new Error(`Refused the source: ${path} leaves its repository.`);
	return { kind: "git", url, revision: sha ?? ref ?? "HEAD", path: parts.join("/") };
}

function npmSource(fields: Record<string, unknown>): NpmSource {
	const [name = "", version = "latest", registry] = [fields.package, fields.version, fields.registry].map(
		optionalText,
	);
	// npm would also take a path, a URL or a repository in either place, and run its scripts.
	if (!/^(?:@\w[\w.-]*\/)?\w[\w.-]*$/.test(name)) throw new Error(`Refused the source: "${name}" is no package name.`);
	if (!/^[\w^~<>=*][\w.^~<>=*|+ -]*$/.test(version) || /\.(?:tgz|tar|gz)$/i.test(version)) {
		throw new Error(`Refused the source: "${version}" is no version, range or tag.`);
	}
	if (registry && !/^https?:\/\//.test(registry))
		throw new Error("Refused the source: registry must be an http or https URL.");
	return { kind: "npm", name, version, registry };
}
