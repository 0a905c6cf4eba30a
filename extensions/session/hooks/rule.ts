import { homedir } from "node:os";
import { basename, relative } from "node:path";
import { forEachChild, parse, type SyntaxNode } from "unbash";
import { HOOK_RULE } from "../../catalog/hooks.ts";
import { matchesPattern } from "../../config/names.ts";

/** Programs that run some later word of theirs. */
const WRAPPER = /^(?:builtin|command|doas|env|exec|nice|nohup|setsid|stdbuf|sudo|time|timeout|xargs)$/;

/** Whether an `if` rule such as `Bash(git *)` or `Edit(*.ts)` takes a call. In doubt it does, since the hook may be a guard. */
export function ruleHolds(rule: string, names: string[], input: Record<string, unknown>, folders: string[]): boolean {
	const [, tool = "", pattern] = HOOK_RULE.exec(rule) ?? [];
	// As in Claude Code's permissions, Edit stands for every tool that changes a file, and a server for its tools.
	const isTool = (name: string): boolean =>
		matchesPattern(tool, name) || name.startsWith(`${tool}__`) || (tool === "Edit" && name === "Write");
	if (!names.some(isTool)) return false;
	if (!pattern) return true;
	const path = input.file_path ?? input.path;
	if (names[0] === "Bash") return takesCommand(pattern.replace(/:\*$/, " *"), String(input.command));
	return typeof path !== "string" || folders.some((folder) => takesPath(pattern, path, folder));
}

function takesCommand(pattern: string, source: string): boolean {
	const lines = [source.trim()];
	let isUnclear = false;
	const visit = (node: SyntaxNode): void => {
		isUnclear ||= node.type === "Script" && Boolean(node.errors?.length);
		if (node.type === "Command" && node.name) {
			const words = [node.name, ...node.args].map((word) => (word.type === "Word" ? word.value : word.text));
			const starts = WRAPPER.test(basename(words[0] ?? "")) ? words.slice(0, 20) : words.slice(0, 1);
			lines.push(
				...starts.flatMap((word, index) =>
					[word, basename(word)].map((program) => [program, ...words.slice(index + 1)].join(" ")),
				),
			);
		}
		forEachChild(node, visit);
	};
	visit(parse(source));
	return isUnclear || lines.some((line) => matchesPattern(pattern, line) || `${line} *` === pattern);
}

/** As in `.gitignore`, with `//` for an absolute path and `~/` for the home folder. */
function takesPath(pattern: string, path: string, cwd: string): boolean {
	const [anchor = ""] = /^(?:\/\/|~\/|\.?\/)/.exec(pattern) ?? [];
	const glob = pattern.slice(anchor.length).replace(/\/$/, "");
	const wildcards: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
	const source = glob.replace(/\*\*\/?|[^\p{L}\d/_ -]/gu, (sign) => wildcards[sign] ?? `\\${sign}`);
	const base = { "//": "/", "~/": homedir() }[anchor] ?? cwd;
	return new RegExp(`${anchor || glob.includes("/") ? "^" : "(?:^|/)"}${source}(?:/|$)`).test(relative(base, path));
}
