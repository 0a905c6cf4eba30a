import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Check } from "typebox/value";
import { packFile } from "./pack.ts";
import type { Places } from "./places.ts";
import type { FileData } from "./schema/index.ts";
import { readYaml, type YamlFile } from "./yaml-file.ts";

export const FILE_NAMES = ["config", "modes", "domains", "profiles"] as const;
export type FileName = (typeof FILE_NAMES)[number];

export interface SourceFile<T> extends YamlFile<T> {
	/** The folder that the file's relative paths start from. */
	base: string;
}

/** The personal file, then the repository's if it has one. */
export type Layers<T> = readonly [SourceFile<T>] | readonly [SourceFile<T>, SourceFile<T>];

export function starterPath(name: FileName): string {
	return packFile(`extensions/config/starter/${name}.yaml`);
}

export function schemaPath(name: keyof FileData): string {
	return packFile(`schemas/${name}.json`);
}

export async function readLayers<Name extends FileName>(
	name: Name,
	places: Places,
	trusted: boolean,
): Promise<Layers<FileData[Name]>> {
	const personal = (await readSource(name, places.personal, places.personal)) ?? {
		...(readYaml(starterPath(name), `starter ${name}.yaml`) as YamlFile<FileData[Name]>),
		base: places.personal,
	};
	const local = trusted && places.local ? await readSource(name, places.local, places.repository) : undefined;
	return local ? [personal, local] : [personal];
}

/** A file that has no starter. */
export async function readSource<Name extends keyof FileData>(
	name: Name,
	folder: string,
	base: string,
): Promise<SourceFile<FileData[Name]> | undefined> {
	const path = join(folder, `${name}.yaml`);
	// lstat, so that a dangling link is an error: falling back to the starter would load more than the user named.
	if (!lstatSync(path, { throwIfNoEntry: false })) {
		const misnamed = join(folder, `${name}.yml`);
		if (lstatSync(misnamed, { throwIfNoEntry: false })) throw new Error(`${misnamed}: Rename it to ${name}.yaml.`);
		return undefined;
	}
	return { ...(await readChecked(name, path)), base };
}

export async function readChecked<Name extends keyof FileData>(
	name: Name,
	path: string,
): Promise<YamlFile<FileData[Name]>> {
	const file = readYaml(path);
	// Importing zod would take a third of Po's start-up budget, so it loads only to explain a failure.
	if (!Check(JSON.parse(readFileSync(schemaPath(name), "utf8")), file.data)) {
		const { describeProblems } = await import("./schema/problems.ts");
		throw new Error(describeProblems(name, file));
	}
	return file as YamlFile<FileData[Name]>;
}

/** A value and where it was set: a flag, a variable, a command, or a file and line. */
export interface Sourced<T> {
	value: T;
	source: string;
}

/** The value of the last layer that sets it. */
export function lastSet<File, T>(
	layers: Layers<File>,
	get: (data: File) => T | undefined,
	...path: string[]
): Sourced<T> | undefined {
	for (const { data, at } of layers.toReversed()) {
		const value = get(data);
		if (value !== undefined) return { value, source: at(...path) };
	}
	return undefined;
}
