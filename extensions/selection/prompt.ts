import { dirname, join, relative } from "node:path";
import type { Skill } from "../catalog/skills.ts";
import { compareNames } from "../config/names.ts";
import { readPrompt } from "../config/pack.ts";

export interface SkillList {
	/** Empty when no skill is listed. */
	text: string;
	/** Each listed skill's line, by its file. */
	lines: ReadonlyMap<string, string>;
}

export const ARTIFACTS_TEXT = readPrompt("artifacts");
const SKILLS_INTRO = readPrompt("skills");

/** Lists skills under their folders, so that a long path is paid for once and not once a skill. */
export function listSkills(skills: readonly Skill[]): SkillList {
	const lines = new Map<string, string>();
	const groups = [...byFolder(skills.filter(({ explicitOnly }) => !explicitOnly))];
	const blocks = groups
		.sort(([a], [b]) => compareNames(a, b))
		.map(([folder, members]) => {
			for (const { name, description, path } of members) {
				const file = path === join(folder, name, "SKILL.md") ? "" : ` (${pathText(relative(folder, path))})`;
				lines.set(path, `- ${markupText(name)}${file}: ${markupText(description)}`);
			}
			return [`FOLDER ${pathText(folder)}`, ...members.map(({ path }) => lines.get(path))].join("\n");
		});
	return { text: blocks.length > 0 ? [SKILLS_INTRO, ...blocks].join("\n\n") : "", lines };
}

/** Groups skills by the folder that holds them. One that is alone there joins others at the nearest shared folder. */
function byFolder(skills: Skill[]): Map<string, Skill[]> {
	const home = ({ path }: Skill): string => dirname(dirname(path));
	const neighbours = Map.groupBy(skills, home);
	const loners = new Set(skills.filter((skill) => neighbours.get(home(skill))?.length === 1));
	const shared = Map.groupBy([...loners].map(home).flatMap(ancestors), (folder) => folder);
	return Map.groupBy(skills, (skill) => {
		const nearest = loners.has(skill) && ancestors(home(skill)).find((folder) => shared.get(folder)?.[1]);
		return nearest || home(skill);
	});
}

function ancestors(folder: string): string[] {
	return dirname(folder) === folder ? [] : [folder, ...ancestors(dirname(folder))];
}

/** A persona or a workspace's instructions are free text. It only must not end its own section. */
export function sectionText(section: string, text = ""): string {
	return text.trim().replace(new RegExp(`<(?=/?${section}\\b)`, "gi"), "&lt;");
}

export function markupText(text: string): string {
	return text.replace(/<(?=[/a-z])/gi, "&lt;");
}

/** An odd path is given as a JSON string, which keeps it both exact and inert. */
function pathText(path: string): string {
	return /[<\p{Cc}]/u.test(path) ? JSON.stringify(path).replaceAll("<", "\\u003c") : path;
}
