import { basename, dirname, join } from "node:path";
import { attempt, type Diagnostic } from "../config/diagnostic.ts";
import { isPresent, requireInside } from "./disk.ts";
import { fieldText, parseMarkdown, readMarkdown } from "./front-matter.ts";
import type { PluginInfo } from "./plugin.ts";
import { walk } from "./walk.ts";

export interface Skill {
	name: string;
	/** Other names that a filter may use: the one written in the file, and the folder's. */
	aliases: string[];
	description: string;
	path: string;
	origin: "plugin" | "pi" | "repository";
	plugin?: PluginInfo;
	/** Runs only from `/skill:name`, so the prompt does not list it. */
	explicitOnly: boolean;
}

export interface SkillSearch {
	boundary: string;
	plugin?: PluginInfo;
	/** Also look inside skills. */
	nested?: boolean;
}

const MAX_DESCRIPTION = 2048;

/** Finds skills in `paths`, each a skill, its `SKILL.md` or a folder of skills. */
export function findSkills(paths: string[], search: SkillSearch, diagnostics: Diagnostic[]): Skill[] {
	const { boundary, plugin, nested = false } = search;
	const skills: Skill[] = [];
	const folders = paths.map((path) => (basename(path) === "SKILL.md" ? dirname(path) : path));
	walk(folders, boundary, diagnostics, (folder) => {
		const path = join(folder, "SKILL.md");
		if (!isPresent(path)) return true;
		attempt(diagnostics, path, () => skills.push(readSkill(requireInside(boundary, path), plugin)));
		return nested || basename(folder) === "skills";
	});
	return skills;
}

/** As in Claude Code, no field is required: the folder gives the name and the first paragraph the description. */
function readSkill(path: string, plugin: PluginInfo | undefined): Skill {
	const { fields, body } = parseMarkdown(readMarkdown(path));
	const folder = basename(dirname(path));
	const written = fieldText(fields.name) || fieldText(folder);
	const summary = fieldText(fields.description) || firstParagraph(body);
	return {
		name: typeableName(written),
		aliases: [written, folder],
		description: fieldText([summary, fieldText(fields.when_to_use)])
			.slice(0, MAX_DESCRIPTION)
			.toWellFormed(),
		path,
		origin: plugin ? "plugin" : "repository",
		plugin,
		explicitOnly: isExplicitOnly(fields),
	};
}

/** A skill that Pi found. Pi's command list lacks one field, which is read only from the files that mention it. */
export function piSkill(name: string, description: string, path: string): Skill {
	const text = attempt([], path, () => readMarkdown(path)) ?? "";
	const explicitOnly = text.includes("disable-model-invocation") && isExplicitOnly(parseMarkdown(text).fields);
	return { name, aliases: [], description: fieldText(description), path, origin: "pi", explicitOnly };
}

/** A name that can follow `/skill:`, complete in the editor and stand in markup. */
export function typeableName(name: string): string {
	return name.replace(/[\s\p{Cc}/\\<>"]+/gu, "-");
}

function isExplicitOnly(fields: Record<string, unknown>): boolean {
	return /^(true|yes|on|1)$/i.test(fieldText(fields["disable-model-invocation"]));
}

export function firstParagraph(body: string): string {
	const prose = body.replace(/^#+ .*$/gm, "").trim() || body.replace(/^#+ /gm, "");
	return fieldText(prose.trim().split(/\n\s*\n/, 1)[0]);
}
