import { parse } from "yaml";
import { isRecord } from "../config/record.ts";
import { MiB, readText } from "../config/text-file.ts";

export interface Markdown {
	fields: Record<string, unknown>;
	body: string;
}

export function readMarkdown(path: string): string {
	return readText(path, MiB, { strict: false }).replace(/\r\n?/g, "\n");
}

/** Splits off front matter that has only blank lines before it. */
export function parseMarkdown(text: string): Markdown {
	const match = /^\s*---[ \t]*\n((?:[^\n]*\n)*?)---[ \t]*(?:\n|$)/.exec(text);
	if (!match) return { fields: {}, body: text };
	return { fields: parseFields(match[1] ?? ""), body: text.slice(match[0].length) };
}

function parseFields(yaml: string): Record<string, unknown> {
	try {
		const fields: unknown = parse(yaml, { logLevel: "error" });
		return isRecord(fields) ? fields : {};
	} catch {
		return Object.assign({}, ...yaml.split(/\n(?=[\w-]+:)/).map(parseField));
	}
}

/** Claude Code loads front matter that is not YAML, mostly for a `: ` in a description. A broken value is text. */
function parseField(field: string): Record<string, unknown> {
	try {
		const parsed: unknown = parse(field, { logLevel: "error" });
		return isRecord(parsed) ? parsed : {};
	} catch {
		const [, key, value] = /^([\w-]+):(.*)$/s.exec(field) ?? [];
		return key ? { [key]: value?.trim().replace(/^(["'])(.*)\1$/s, "$2") } : {};
	}
}

/** A field as one line of text. YAML reads some names and descriptions as numbers or lists. */
export function fieldText(value: unknown): string {
	const parts = [value].flat().filter((part) => part !== undefined && typeof part !== "object");
	return parts
		.join(" ")
		.replace(/[\s\p{Cc}]+/gu, " ")
		.trim();
}
