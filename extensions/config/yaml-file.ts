import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { errorMessage } from "./diagnostic.ts";
import { MiB, readText } from "./text-file.ts";

export type KeyPath = readonly PropertyKey[];

/** Gives `file:line` for a key below some place in a YAML file. */
export type Locate = (...path: KeyPath) => string;

export interface YamlFile<T = unknown> {
	data: T;
	at: Locate;
}

/** Reads one YAML document. Errors begin with `label` and the line, and quote nothing of the file. */
export function readYaml(path: string, label = path): YamlFile {
	const lines = new LineCounter();
	const position = (offset: number): string => `${label}:${Math.max(1, lines.linePos(offset).line)}`;
	let where = label;
	try {
		// YAML counts a lone CR as a line break, and the parser does not.
		const text = readText(path, MiB).replace(/\r(?!\n)/g, "\n");
		const document = parseDocument(text, { lineCounter: lines, prettyErrors: false, merge: true });
		const [problem] = [...document.errors, ...document.warnings];
		if (problem) {
			where = position(problem.pos[0]);
			throw new Error(`Invalid YAML: ${pasteHint(text) ?? hints[problem.code] ?? problem.message}`);
		}
		const anchors = new Set<string | undefined>();
		visit(document, {
			Value: (_key, node) => void anchors.add(node.anchor),
			Alias(_key, alias) {
				if (anchors.has(alias.source)) return;
				where = position(alias.range?.[0] ?? 0);
				throw new Error(`Invalid YAML: ${hints.BAD_ALIAS}`);
			},
		});
		return { data: document.toJS() ?? {}, at: (...keys) => position(offsetOf(document, keys)) };
	} catch (error) {
		throw new Error(`${where}: ${errorMessage(error)}`);
	}
}

export function below(at: Locate, ...prefix: KeyPath): Locate {
	return (...path) => at(...prefix, ...path);
}

/** What copying from a web page or a chat leaves behind, and the parser blames on something else. */
function pasteHint(text: string): string | undefined {
	if (/^\s*```/.test(text)) return "the file starts with a Markdown fence. Remove the ``` lines.";
	const space = text.search(/\u00a0(?<=(?:^ *|:)\u00a0)/m);
	return space < 0
		? undefined
		: `line ${text.slice(0, space).split("\n").length} has a no-break space. Type a plain one in its place.`;
}

/** Plainer words for the slips that people make most. */
const hints: Record<string, string> = {
	BAD_ALIAS: "a value that starts with * needs quotes, as in '*'.",
	MULTIPLE_DOCS: "the file holds several documents. Remove the --- between them.",
	TAG_RESOLVE_FAILED: "a value that starts with ! needs quotes.",
	BAD_SCALAR_START: "a value that starts with @, % or ` needs quotes.",
};

/** The offset of the deepest key on `path` that the document has. */
function offsetOf(document: Document, path: KeyPath): number {
	let node: unknown = document.contents;
	let offset = 0;
	for (const key of path) {
		if (isAlias(node)) node = node.resolve(document);
		let mark: unknown;
		if (isMap(node)) {
			const pair = node.items.find((item) => isScalar(item.key) && String(item.key.value) === key);
			[mark, node] = [pair?.key, pair?.value];
		} else if (isSeq(node)) {
			mark = node = node.items[Number(key)];
		}
		if (!isNode(mark) || !mark.range) break;
		offset = mark.range[0];
	}
	return offset;
}
