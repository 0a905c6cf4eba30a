import { unknownName } from "../../config/names.ts";

const NAMED: Record<string, string> = {
	enter: "\r",
	tab: "\t",
	"shift+tab": "\x1b[Z",
	escape: "\x1b",
	space: " ",
	backspace: "\x7f",
	delete: "\x1b[3~",
	pageup: "\x1b[5~",
	pagedown: "\x1b[6~",
	...Object.fromEntries([..."PQRS"].map((code, index) => [`f${index + 1}`, `\x1bO${code}`])),
	...Object.fromEntries([15, 17, 18, 19, 20, 21, 23, 24].map((code, index) => [`f${index + 5}`, `\x1b[${code}~`])),
};
const CURSOR: Record<string, string> = { up: "A", down: "B", right: "C", left: "D", home: "H", end: "F" };
const SPELLINGS: [RegExp, string][] = [
	[/^(control[-+]|ctrl-|c-|\^)(?=.)/, "ctrl+"],
	[/^(alt-|m-|meta[-+])(?=.)/, "alt+"],
	[/^arrow[-_ ]?|[-_ ](?=up$|down$)/, ""],
	[/^return$/, "enter"],
	[/^esc$/, "escape"],
];

/** What an xterm sends for a key such as `enter`, `ctrl+c` or `q`. */
export function encodeKey(key: string, applicationKeys: boolean): string {
	if ([...key].length === 1) return key;
	const name = SPELLINGS.reduce((text, [other, ours]) => text.replace(other, ours), key.toLowerCase());
	if (Object.hasOwn(NAMED, name)) return NAMED[name] ?? "";
	if (Object.hasOwn(CURSOR, name)) return `\x1b${applicationKeys ? "O" : "["}${CURSOR[name]}`;
	if (/^ctrl\+[a-z@[\\\]^_]$/.test(name)) return String.fromCharCode(name.charCodeAt(5) & 0x1f);
	if (name.startsWith("alt+")) return `\x1b${encodeKey(name.slice(4), applicationKeys)}`;
	throw new Error(unknownName("key", key, [...Object.keys(CURSOR), "ctrl+c", "alt+x", ...Object.keys(NAMED)]));
}
