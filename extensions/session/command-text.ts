import { statSync } from "node:fs";
import { type ExtensionContext, getShellConfig, truncateHead } from "@earendil-works/pi-coding-agent";
import { capture } from "../../native/capture.ts";
import type { Command } from "../catalog/commands.ts";
import { parseMarkdown, readMarkdown } from "../catalog/front-matter.ts";
import { attempt, errorMessage } from "../config/diagnostic.ts";
import { findPlaces, resolvePath } from "../config/places.ts";
import { MiB, readText } from "../config/text-file.ts";
import { withProgress } from "./output.ts";
import type { Session } from "./session.ts";
import { pluginEnvironment, shellSettings } from "./shell.ts";
import { type Filling, fillScript } from "./shell-text.ts";
import { argumentNames, fillPlaceholders, skillVariables } from "./skill-text.ts";

const INLINE_SHELL = /(?<=^|\s)!`([^`\n]+)`|^[ \t]*```![ \t]*\n([\s\S]*?)\n[ \t]*```[ \t]*$/m;
const MENTION = /(?<=^|\s)@([^\s]*[^\s.,;:!?)])/g;
const SHELL_TIMEOUT_SECONDS = 120;
const MAX_ATTACHMENTS = 20;

/** The prompt for `/name input`. Shell is found before anything is filled in, so the input cannot add any. */
export async function commandMessage(
	session: Session,
	ctx: ExtensionContext,
	command: Command,
	input: string,
): Promise<string> {
	const { fields, body } = parseMarkdown(readMarkdown(command.path));
	const variables = skillVariables(command, findPlaces(ctx.cwd).repository, ctx.sessionManager.getSessionId());
	let usedInput = false;
	const fill = (text: string, write = (filling: Filling): string => filling.text): string =>
		fillPlaceholders(text, input, argumentNames(fields), variables, (filling, isInput) => {
			usedInput ||= isInput;
			return write(filling);
		});
	const runShell = async (written: string): Promise<string> => {
		const { script, env } = fillScript((slot) => fill(written, slot));
		const { shell, args } = getShellConfig(shellSettings(session.pi).shellPath);
		const { code, stdout, stderr } = await capture({
			file: shell,
			args: [...args, script],
			cwd: ctx.cwd,
			env: { ...pluginEnvironment(session, ctx, command.plugin), ...env },
			timeoutSeconds: SHELL_TIMEOUT_SECONDS,
		}).catch((error) => Promise.reject(new Error(`${command.path}: \`${written}\` ${errorMessage(error)}.`)));
		const output = shortened(`${stdout}${stderr}`.trimEnd());
		if (code !== 0)
			throw new Error(`${command.path}: \`${written}\` exited with code ${code}.\n${output.slice(0, 1000)}`);
		return output;
	};

	const parts: string[] = [];
	const prose: string[] = [];
	// Splitting gives prose, then a match's two groups, and so on.
	for (const [index, piece] of body.trim().split(INLINE_SHELL).entries()) {
		if (index % 3 === 0) prose.push(fill(piece));
		if (index % 3 === 0) parts.push(prose.at(-1) ?? "");
		else if (piece) parts.push(await withProgress(ctx, `Running /${command.name}`, () => runShell(piece)));
	}
	const rest = input && !usedInput ? [`ARGUMENTS: ${input}`] : [];
	return [parts.join(""), ...rest, ...attachments([...prose, ...rest].join("\n"), ctx.cwd)].join("\n\n");
}

/** The text files that `@path` mentions. A mention of anything else stays a mention. */
function attachments(text: string, cwd: string): string[] {
	const paths = new Set(Array.from(text.matchAll(MENTION), ([, path = ""]) => resolvePath(cwd, path)));
	const files = [...paths]
		.filter((path) => attempt([], path, () => statSync(path).isFile()))
		.slice(0, MAX_ATTACHMENTS);
	return files.flatMap((path) => {
		const content = attempt([], path, () => shortened(readText(path, 16 * MiB)));
		return content === undefined
			? []
			: `<file name=${JSON.stringify(path)}>\n${content.replaceAll("</file>", "&lt;/file>")}\n</file>`;
	});
}

function shortened(text: string): string {
	const { content, truncated, outputLines, totalLines } = truncateHead(text);
	return truncated ? `${content}\n[Showing ${outputLines} of ${totalLines} lines.]` : content;
}
