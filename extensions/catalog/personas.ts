import { existsSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import { attempt, type Diagnostic } from "../config/diagnostic.ts";
import type { Profile, Profiles } from "../config/profiles.ts";
import { isRecord } from "../config/record.ts";
import { childFolders, type Found, isFolder, isInside, isPresent, optionalText } from "./disk.ts";
import { fieldText, parseMarkdown, readMarkdown } from "./front-matter.ts";

export interface Identity {
	name: string;
	/** A file in the persona's folder. Whether it is an image is checked when it is shown. */
	icon?: string;
	voice?: Record<string, unknown>;
}

export interface Persona {
	identity: Identity;
	files: string[];
	text: string;
}

const PERSONA_FILES = ["profile.md", "SOUL.md", "AGENTS.md"];
const IDENTITY_KEYS = ["name", "icon", "voice"];

/** The profiles of all roots and entries. A later one replaces an earlier one of the same name. */
export function findProfiles({ roots, entries }: Profiles): Found<Profile> {
	const diagnostics: Diagnostic[] = [];
	const discovered = roots.flatMap(({ value: root, source, repository }) => {
		const folders = attempt(diagnostics, source, () => {
			if (!isFolder(root)) throw new Error(`The profile root ${root} is not a folder.`);
			return personaFiles(root).length > 0 ? [root] : childFolders(root);
		});
		return (folders ?? [])
			.filter((folder) => personaFiles(folder).length > 0)
			.map((folder) => ({ name: basename(folder), folder, boundaries: [root], repository, source }))
			.map((profile): Profile => ({ ...profile, env: {}, metadata: {} }));
	});
	const byName = new Map([...discovered, ...entries].map((profile) => [profile.name, profile]));
	return { items: [...byName.values()], diagnostics };
}

export function readPersona(profile: Profile): Persona {
	const { name, folder, boundaries, repository, source } = profile;
	const fail = (message: string): Error => new Error(`${source}: Profile "${name}": ${message}`);
	const files = personaFiles(folder);
	for (const path of [folder, ...files]) {
		if (!boundaries.some((boundary) => isInside(boundary, path))) {
			throw fail(`${path} leads outside the folders that may hold personas: ${boundaries.join(", ")}.`);
		}
		if (repository && !isInside(repository, path)) throw fail(`${path} leads outside the repository.`);
	}
	if (files.length === 0) throw fail(`${folder} has none of ${PERSONA_FILES.join(", ")}.`);

	let identity: Identity = { name };
	const texts = files.map((file) => {
		const problems: Diagnostic[] = [];
		const text = attempt(problems, file, () => readMarkdown(file));
		if (text === undefined) throw fail(`${file}: ${problems[0]?.message}`);
		const { fields, body } = parseMarkdown(text);
		if (basename(file) !== "profile.md" || !IDENTITY_KEYS.some((key) => key in fields)) return text;
		identity = {
			name: fieldText(fields.name) || name,
			icon: iconPath(folder, optionalText(fields.icon)),
			voice: isRecord(fields.voice) ? fields.voice : undefined,
		};
		return body;
	});
	const text = texts.flatMap((part) => part.trim() || []).join("\n\n");
	return { identity, files, text };
}

function personaFiles(folder: string): string[] {
	return PERSONA_FILES.map((name) => join(folder, name)).filter((file) => isPresent(file));
}

function iconPath(folder: string, icon: string | undefined): string | undefined {
	const path = icon && !isAbsolute(icon) ? join(folder, icon) : undefined;
	return path && existsSync(path) && isInside(folder, path) ? path : undefined;
}
