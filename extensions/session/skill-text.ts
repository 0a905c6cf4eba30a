import { dirname } from "node:path";
import { fieldText, parseMarkdown, readMarkdown } from "../catalog/front-matter.ts";
import type { Skill } from "../catalog/skills.ts";
import { pluginVariables, type Variables } from "../catalog/variables.ts";
import type { Filling } from "./shell-text.ts";

const PLACEHOLDER = /(\\?)\$(?:ARGUMENTS\[(\d+)\]|(\d+)(?![\w]|[.,]\d)|\{(\w+)\}|([A-Za-z_]\w*))|\{baseDir\}/g;

export function skillVariables(
	{ path, plugin }: Pick<Skill, "path" | "plugin">,
	repository: string,
	sessionId: string,
): Variables {
	return { ...pluginVariables(plugin, repository), CLAUDE_SKILL_DIR: dirname(path), CLAUDE_SESSION_ID: sessionId };
}

/** The message for `/skill:name input`, in the form that Pi's transcript shows as a skill. */
export function skillMessage(skill: Skill, input: string, variables: Variables): string {
	const { fields, body } = parseMarkdown(readMarkdown(skill.path));
	const text = fillPlaceholders(body.trim(), input, argumentNames(fields), variables);
	const location = skill.path.replaceAll('"', "&quot;");
	const inner = `References are relative to ${dirname(skill.path)}.\n\n${text}`.replaceAll("</skill>", "&lt;/skill>");
	// The input follows even where placeholders took it, so that the transcript shows what the user typed.
	return `<skill name="${skill.name}" location="${location}">\n${inner}\n</skill>${input && `\n\n${input}`}`;
}

export function argumentNames(fields: Record<string, unknown>): string[] {
	return fieldText(fields.arguments).split(/[\s,]+/);
}

/** Fills Claude Code's placeholders in one pass, so that none in the user's input is expanded. */
export function fillPlaceholders(
	body: string,
	input: string,
	names: string[],
	variables: Variables,
	write: (filling: Filling, isInput: boolean) => string = ({ text }) => text,
): string {
	const words = splitWords(input);
	return body.replace(PLACEHOLDER, (written, backslash?: string, indexed?: string, short?: string, ...rest) => {
		const [variable, name] = rest as (string | undefined)[];
		if (written === "{baseDir}") return write({ text: variables.CLAUDE_SKILL_DIR ?? written }, false);
		if (variable)
			return Object.hasOwn(variables, variable)
				? `${backslash}${write({ text: variables[variable] ?? "" }, false)}`
				: written;
		const index = name === undefined ? Number(indexed ?? short) : names.indexOf(name);
		if (name !== "ARGUMENTS" && index < 0) return written;
		if (backslash) return written.slice(1);
		if (name === "ARGUMENTS") return write({ text: input, words }, true);
		return index < words.length ? write({ text: words[index] ?? "" }, true) : written;
	});
}

/** Splits at spaces outside quotes. A quote without a partner, as in "don't", is a letter. */
export function splitWords(input: string): string[] {
	const words = input.matchAll(/"([^"]*)"(?=\s|$)|'([^']*)'(?=\s|$)|\S+/g);
	return Array.from(words, ([word, double, single]) => double ?? single ?? word);
}
