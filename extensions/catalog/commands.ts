import { basename } from "node:path";
import type { Diagnostic } from "../config/diagnostic.ts";
import { fieldText, parseMarkdown, readMarkdown } from "./front-matter.ts";
import type { PluginInfo } from "./plugin.ts";
import { firstParagraph, typeableName } from "./skills.ts";
import { readMarkdownFiles } from "./walk.ts";

export interface Command {
	name: string;
	aliases: string[];
	description: string;
	argumentHint: string;
	path: string;
	plugin: PluginInfo;
}

const MAX_DESCRIPTION = 200;

/** Finds commands in `paths`, each a Markdown file or a folder with some at any depth. */
export function findCommands(
	paths: string[],
	boundary: string,
	plugin: PluginInfo,
	diagnostics: Diagnostic[],
): Command[] {
	return readMarkdownFiles(paths, boundary, diagnostics, (path) => readCommand(path, plugin));
}

function readCommand(path: string, plugin: PluginInfo): Command {
	const { fields, body } = parseMarkdown(readMarkdown(path));
	const stem = basename(path, ".md");
	const hint = fields["argument-hint"];
	return {
		name: typeableName(stem),
		aliases: [stem],
		description: (fieldText(fields.description) || firstParagraph(body)).slice(0, MAX_DESCRIPTION).toWellFormed(),
		// To YAML, the usual `[file]` is a list.
		argumentHint: Array.isArray(hint) ? `[${fieldText(hint)}]` : fieldText(hint),
		path,
		plugin,
	};
}
