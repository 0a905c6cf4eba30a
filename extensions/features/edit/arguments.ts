import { type Static, Type } from "typebox";
import { isRecord } from "../../config/record.ts";
import { TAG } from "../../session/files/hashline.ts";
import type { Span } from "../../session/files/text.ts";

export const editSchema = Type.Object({
	path: Type.String(),
	tag: Type.Optional(Type.String({ description: "TAG from a [path#TAG] header" })),
	edits: Type.Array(
		Type.Object({
			from: Type.Optional(Type.Number()),
			to: Type.Optional(Type.Number()),
			after: Type.Optional(Type.Number()),
			content: Type.Optional(Type.String()),
			oldText: Type.Optional(Type.String()),
			newText: Type.Optional(Type.String()),
		}),
	),
});

export type EditInput = Static<typeof editSchema>;
export type LineEdit = Span & { content: string };
export type TextEdit = { oldText: string; newText: string };
export type Edit = LineEdit | TextEdit;

const HEADER = new RegExp(`^\\[?(.+)#(${TAG})\\]?$`);
const MAX_EDITS = 1000;
const EDIT_KEYS = Object.keys(editSchema.properties.edits.items.properties);

/** Mends the slips whose meaning is certain, before Pi validates the call. */
export function prepareArguments(input: unknown): EditInput {
	if (!isRecord(input)) return input as EditInput;
	const { file_path, path = file_path, tag, edits, ...rest } = input;
	const loose = Object.keys(mendEdit(rest)).some((key) => EDIT_KEYS.includes(key)) ? [rest] : [];
	const list = [typeof edits === "string" ? parseJson(edits) : (edits ?? []), loose].flat();
	const given = String(tag ?? "").replace(/^.*#|[\]\s]/g, "");
	// The whole header may have been given as the path.
	const [, bare, suffix] = HEADER.exec(String(path)) ?? [];
	const isHeader = suffix !== undefined && (given === suffix || (!given && list.some(isByLine)));
	return {
		path: isHeader ? bare : path,
		...((given || isHeader) && { tag: (given || suffix)?.toUpperCase() }),
		edits: list.map((edit) => (isRecord(edit) ? mendEdit(edit) : edit)),
	} as EditInput;
}

function isByLine(edit: unknown): boolean {
	return isRecord(edit) && (edit.from ?? edit.after ?? null) !== null;
}

function mendEdit(edit: Record<string, unknown>): Record<string, unknown> {
	const { old_string, new_string, oldText = old_string, newText = new_string, content, ...rest } = edit;
	const lines = Array.isArray(content) ? content.map((line) => `${line}\n`).join("") : content;
	const fields = Object.entries({ ...rest, oldText, newText, content: lines });
	return Object.fromEntries(fields.filter(([, value]) => value !== undefined && value !== null));
}

function parseJson(text: string): unknown {
	try {
		return JSON.parse(text);
	} catch {
		return text;
	}
}

export function parseEdits({ path, edits }: EditInput): Edit[] {
	if (edits.length === 0 || edits.length > MAX_EDITS) throw new Error(`Give 1 to ${MAX_EDITS} edits.`);
	return edits.map((edit, index) => {
		const parsed = findStray(edit, path) ?? parseEdit(edit);
		if (typeof parsed === "string") throw new Error(`edits[${index}] ${parsed}.`);
		return parsed;
	});
}

/** Ignoring a key such as `end` or another `path` would make a different edit than the one that was meant. */
function findStray(edit: Record<string, unknown>, path: string): string | undefined {
	for (const [key, value] of Object.entries(edit)) {
		if (typeof value === "number" && !Number.isInteger(value)) return `needs a whole number for ${key}`;
		if (!EDIT_KEYS.includes(key) && value !== "" && value !== false && value !== path) {
			return `has "${key}". Its keys can be ${EDIT_KEYS.join(", ")}`;
		}
	}
	return undefined;
}

/** Models that must fill every field send 0 and "" for the ones that they do not mean. */
function parseEdit({ from, to, after, content, oldText, newText }: EditInput["edits"][number]): Edit | string {
	if (content && newText && content !== newText) return "has both content and newText. Give one";
	const text = content || newText || (content ?? newText);
	if (text === undefined) return `needs ${oldText ? "newText" : "content"}. To delete, give ""`;
	if (oldText) return from || to || after ? "has both oldText and line numbers. Give one" : { oldText, newText: text };
	if (from || to) {
		if (after) return "has both from/to and after. Give one";
		const last = to || from || 0;
		if (!from || from < 1 || last < from) return "needs 1 <= from <= to. To insert, use after";
		return { start: from - 1, end: last, content: text };
	}
	if (after === undefined || after < 0) return "needs from and to, or after, or oldText";
	return text ? { start: after, end: after, content: text } : 'inserts nothing. For a blank line, give "\\n"';
}
