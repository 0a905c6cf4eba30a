import { statSync } from "node:fs";
import { type ExtensionContext, truncateHead } from "@earendil-works/pi-coding-agent";
import { capture } from "../../native/capture.ts";
import type { Command } from "../catalog/commands.ts";
import { parseMarkdown, readMarkdown } from "../catalog/front-matter.ts";
import { attempt, errorMessage } from "../config/diagnostic.ts";
import { findPlaces, resolvePath } from "../config/places.ts";
import { MiB, readText } from "../config/text-file.ts";
import { withProgress } from "./output.ts";
import type { Session } from "./session.ts";
import { shellCall } from "./shell.ts";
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
		const script = fillScript((slot) => fill(written, slot));
		const { code, stdout, stderr } = await capture({
			...shellCall(session, ctx, script, command.plugin),
			timeoutSeconds: SHELL_TIMEOUT_SECONDS,
		}).catch((error) => Promise.reject(new Error(`${command.path}: \`${written}\` ${errorMessage(error)}.`)));
		const output = shortened(`${stdout}${stderr}`.trimEnd());
		if (code !== 0)
			throw new Error(`${command.path}: \`${written}\` exited with code ${code}.\n${output.slice(0, 1000)}`);
		return output;
	};

	// Splitting gives prose, then a match's two groups, and so on.
	const pieces = body.trim().split(INLINE_SHELL);
	const expand = async (): Promise<string> => {
		let text = "";
		for (const [index, piece] of pieces.entries())
			text += index % 3 === 0 ? fill(piece) : piece ? await runShell(piece) : "";
		return text;
	};
	const text = await (pieces.length > 1 ? withProgress(ctx, `Running /${command.name}`, expand) : expand());
	const mentions = (where: string): string[] => Array.from(where.matchAll(MENTION), ([, path = ""]) => path);
	// A mention is found before it is filled in, since a variable's value may have spaces.
	const mentioned = pieces
		.filter((_piece, index) => index % 3 === 0)
		.flatMap(mentions)
		.map((path) => fill(path));
	const rest = input && !usedInput ? [`ARGUMENTS: ${input}`] : [];
	return [text, ...rest, ...attachments([...mentioned, ...mentions(input)], ctx.cwd)].join("\n\n");
}

/** The text files among `mentioned`. A mention of anything else stays a mention. */
function attachments(mentioned: string[], cwd: string): string[] {
	const paths = new Set(mentioned.map((path) => resolvePath(cwd, path)));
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
