/** A tag's pattern. A letter and three digits make two tokens. */
export const TAG = "[A-Z]\\d{3,}";

/** The tag for a digest, or with `tries`, another that no digest has at first. */
export function tagFor(digest: string, tries = 0): string {
	const number = Number.parseInt(digest.slice(0, 8), 16);
	return `${String.fromCharCode(65 + (number % 26))}${tries || ""}${String(Math.floor(number / 26) % 1000).padStart(3, "0")}`;
}

/** The line above a file's lines. A path with a line break in it is quoted, so that it stays one line. */
export function header(path: string, tag: string): string {
	return `[${/[\r\n]/.test(path) ? JSON.stringify(path) : path}#${tag}]`;
}

/** `line` counts from 0, and the model from 1. */
export function numbered(line: number, text: string): string {
	return `${line + 1}\t${text}`;
}

/** For the TUI, which shows a file as Pi does. */
export function withoutPrefixes(text: string): string {
	return text.replace(/^.*\n?/, "").replace(/(?<=^|\n)\d+\t/g, "");
}
