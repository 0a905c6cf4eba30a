import { basename } from "node:path";
import type { Diagnostic } from "../config/diagnostic.ts";
import { fieldText, parseMarkdown, readMarkdown } from "./front-matter.ts";
import type { PluginInfo } from "./plugin.ts";
import { typeableName } from "./skills.ts";
import { readMarkdownFiles } from "./walk.ts";

export interface Agent {
	name: string;
	/** Other names that a filter may use: the one written in the file, and the file's. */
	aliases: string[];
	description: string;
	path: string;
	plugin: PluginInfo;
}

/** Finds agents in `paths`, each a Markdown file or a folder with some at any depth. */
export function findAgents(paths: string[], boundary: string, plugin: PluginInfo, diagnostics: Diagnostic[]): Agent[] {
	return readMarkdownFiles(paths, boundary, diagnostics, (path) => readAgent(path, plugin));
}

function readAgent(path: string, plugin: PluginInfo): Agent {
	const { fields } = parseMarkdown(readMarkdown(path));
	const stem = basename(path).replace(/(\.agent)?\.md$/, "");
	const written = fieldText(fields.name) || stem;
	return {
		name: typeableName(written),
		aliases: [written, stem],
		description: fieldText(fields.description),
		path,
		plugin,
	};
}
