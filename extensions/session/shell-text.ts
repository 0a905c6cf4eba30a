/** What a placeholder stands for: its text, and the words that it gives where no quotes surround it. */
export interface Filling {
	text: string;
	words?: string[];
}

type Context = "plain" | "'" | '"' | "heredoc" | "literal heredoc";

const SLOT = /\0(\d+)\0/g;
const TOKEN = /\0\d+\0|\\.|<<<|<<-?\s*(["']?)\\?([\w.-]+)\1|\$?\(|(?<!\S)#[^\n]*|[)"'\n]/gs;
/** Bash evaluates a subscript in a number, whatever the quotes. */
const ARITHMETIC =
	/\(\(|\$\[|\s-(?:eq|ne|lt|le|gt|ge)\s|\s-v\s|\b(?:let|declare|local|typeset|read|unset)\s|\$\{[^}]*[:[]|\]=/;

/**
 * Fills the placeholders that `fill` passes to `slot`. The script gets only references to variables, quoted to suit
 * their place, so no value is ever read as code.
 */
export function fillScript(fill: (slot: (filling: Filling) => string) => string): {
	script: string;
	env: Record<string, string>;
} {
	const fillings: Filling[] = [];
	const template = fill((filling) => `\0${fillings.push(filling) - 1}\0`);
	if (
		ARITHMETIC.test(template) &&
		/\w\[.*(?:\$\(|`)/s.test(fillings.flatMap(({ text, words = [text] }) => words).join(""))
	) {
		throw new Error("Refused the arguments: the shell could read them as a subscript, and run the command in it.");
	}
	const env: Record<string, string> = {};
	const reference = (value: string): string => {
		const name = `PO_VALUE_${Object.keys(env).length}`;
		env[name] = value;
		return `\${${name}}`;
	};
	const write = (slot: string, context: Context): string => {
		const { text, words = [text] } = fillings[Number(slot.slice(1, -1))] as Filling;
		if (context === "plain") return words.map((word) => `"${reference(word)}"`).join(" ");
		if (context === "'") return `'"${reference(text)}"'`;
		return context === "literal heredoc" ? text : reference(text);
	};

	const stack: Context[] = [];
	const tokens = new RegExp(TOKEN);
	let heredoc: { delimiter: string; context: Context } | undefined;
	let [script, done] = ["", 0];
	for (let match = tokens.exec(template); match; match = tokens.exec(template)) {
		const [token, , delimiter] = match;
		const context = stack.at(-1) ?? "plain";
		if (token.startsWith("\0")) {
			script += template.slice(done, match.index) + write(token, context);
			done = tokens.lastIndex;
		} else if (token === context || (token === ")" && context === "plain")) stack.pop();
		else if (context === "'" || (context === '"' && !token.startsWith("\\") && token !== "$("))
			tokens.lastIndex = match.index + 1;
		else if (token === "'" || token === '"') stack.push(token);
		else if (token === "$(" || token === "(") stack.push("plain");
		else if (delimiter) heredoc = { delimiter, context: /["'\\]/.test(token) ? "literal heredoc" : "heredoc" };
		else if (token === "\n" && heredoc) {
			const { delimiter: end, context: kind } = heredoc;
			const length = template.slice(match.index).search(new RegExp(`\\n\\t*${end}$|$(?![^])`, "m"));
			const body = template.slice(match.index, match.index + length).replace(SLOT, (slot) => write(slot, kind));
			if (body.split("\n").some((line) => line.trim() === end))
				throw new Error(`Refused the arguments: the line ${end} would end the command's here-document.`);
			script += template.slice(done, match.index) + body;
			done = tokens.lastIndex = match.index + length;
			heredoc = undefined;
		}
	}
	// What is left stands in a comment.
	return { script: (script + template.slice(done)).replace(SLOT, ""), env };
}
