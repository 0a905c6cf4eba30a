import { type Command, forEachChild, parse, type SyntaxNode, type Word } from "unbash";
import { GUARDED, HARMLESS } from "./programs.ts";

/** Syntax that changes nothing by itself. All other syntax, such as an assignment or arithmetic, may. */
const PLAIN_SYNTAX = new Set(
	`Script Statement CompoundList AndOr Pipeline Negation Subshell BraceGroup If Elif Command Redirected Redirect HereString FileDescriptor
	Word Literal Glob SingleQuoted DoubleQuoted BraceExpansion SimpleExpansion ParameterExpansion CommandExpansion`.split(
		/\s+/,
	),
);
const MAX_SCRIPT_LENGTH = 20_000;

/** Why a script cannot be shown to be read-only, or nothing if it can. */
export function doubtAbout(source: string): string | undefined {
	if (source.length > MAX_SCRIPT_LENGTH) return "it is too long to check";
	let doubt: string | undefined;
	const visit = (node: SyntaxNode): void => {
		doubt ??= doubtAboutNode(node, source.slice(node.pos, node.end).slice(0, 60));
		if (!doubt) forEachChild(node, visit);
	};
	visit(parse(source));
	return doubt;
}

function doubtAboutNode(node: SyntaxNode, text: string): string | undefined {
	if (node.type === "Script" && node.errors?.length) return "it does not parse";
	if (node.type === "Command") return doubtAboutCommand(node);
	if (node.type === "Redirect") {
		const target = node.target && isLiteral(node.target) ? node.target.value : undefined;
		// Bash makes a connection of /dev/tcp.
		const reads = node.operator === "<" && target !== undefined && !target.includes("/dev/");
		const duplicates = node.operator.endsWith("&") && /^[012]$/.test(target ?? "");
		return reads || duplicates || target === "/dev/null" ? undefined : `${text} may write`;
	}
	const isPlain = PLAIN_SYNTAX.has(node.type) && (node.type !== "ParameterExpansion" || /^\$\{\w+\}$/.test(node.text));
	return isPlain && !(node.type === "Statement" && node.background) ? undefined : `${text} may have effects`;
}

function doubtAboutCommand({ name, args }: Command): string | undefined {
	const program = name && isLiteral(name) ? name.value : "";
	if (HARMLESS.has(program)) return undefined;
	const allows = GUARDED.get(program);
	if (!allows) return `${name?.text ?? "it"} is not known to be read-only`;
	// An expansion could give any flag, and so could a pattern that starts with a wildcard.
	const words = args.flatMap((word) =>
		word.type === "Word" && (isLiteral(word) || (program !== "uniq" && /^[\w./][\w./*?-]*$/.test(word.text)))
			? word.value
			: [],
	);
	return words.length === args.length && allows(words)
		? undefined
		: `these arguments may make ${program} write or run something`;
}

function isLiteral({ parts, text }: Word): boolean {
	const isText = (part: { type: string; parts?: readonly { type: string }[] }): boolean =>
		part.type === "Literal" ||
		part.type === "SingleQuoted" ||
		(part.type === "DoubleQuoted" && (part.parts ?? []).every(isText));
	return parts ? parts.every(isText) : !/[*?[]/.test(text.replace(/\\./g, "")) || text === "[";
}
