import { lstatSync, readdirSync, statSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import { attempt, type Diagnostic } from "../config/diagnostic.ts";
import { compareNames } from "../config/names.ts";
import { realPath } from "../config/places.ts";
import { isRecord } from "../config/record.ts";
import { MiB, readText } from "../config/text-file.ts";

/** What could be read from some place, and what could not. */
export interface Found<T> {
	items: T[];
	diagnostics: Diagnostic[];
}

export function readJson(path: string): Record<string, unknown> {
	const text = readText(path, 16 * MiB);
	let data: unknown;
	try {
		data = JSON.parse(text.trim() ? text : "{}");
	} catch (error) {
		// V8 quotes the text around some mistakes, and that text may be a secret.
		const place = /line \d+ column \d+/.exec(String(error));
		throw new Error(`Invalid JSON${place ? ` at ${place[0]}` : ""}. JSON allows no comments or trailing commas.`);
	}
	if (!isRecord(data)) throw new Error("Expected a JSON object.");
	return data;
}

/** False also for a link that dangles or loops. */
/** A link that leads nowhere counts, so that reading it gives an error and the file is not silently left out. */
export function isPresent(path: string): boolean {
	return attempt([], path, () => lstatSync(path, { throwIfNoEntry: false })) !== undefined;
}

export function isFolder(path: string): boolean {
	try {
		return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
	} catch {
		return false;
	}
}

/** The folders in `folder`, links to folders included, sorted by name. */
export function childFolders(folder: string): string[] {
	return readdirSync(folder, { withFileTypes: true })
		.filter(({ name }) => name !== ".git" && name !== "node_modules")
		.filter((child) => child.isDirectory() || (child.isSymbolicLink() && isFolder(join(folder, child.name))))
		.map(({ name }) => join(folder, name))
		.sort(compareNames);
}

/** Whether `path` is in `boundary` once links are followed. */
export function isInside(boundary: string, path: string): boolean {
	const route = relative(realPath(boundary), realPath(path));
	return route.split(sep)[0] !== ".." && !isAbsolute(route);
}

export function requireInside(boundary: string, path: string): string {
	if (!isInside(boundary, path)) throw new Error(`Skipped, because it leads outside ${boundary}.`);
	return path;
}

/** The text of a key that holds one string or a list of them. */
export function strings(value: unknown): string[] {
	return [value].flat().filter((item) => typeof item === "string");
}

export function optionalText(value: unknown): string | undefined {
	return typeof value === "string" && value.trim() ? value.trim() : undefined;
}
