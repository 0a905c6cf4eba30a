import { stripVTControlCharacters } from "node:util";

export const FAILURE_LINE =
	/\b(?:FAIL(?:ED)?|ERROR|panicked)\b|^\s*(?:[×✕✖●]|not ok|E |error\b)|: error |Error: |\berror TS\d|_test\.go:\d+: /;
const PROGRESS = /\d ?%|\d ?\/ ?\d|\d ?[kKMG]i?B|[\u2580-\u259f\u2800-\u28ff]|^[\s\d.\\|/-]*$/;

/** Output without colour, and without the progress that a carriage return drew over. Other such text gets a line. */
export function plain(output: string): string {
	const text = stripVTControlCharacters(output);
	return text.includes("\r") ? text.split("\n").map(withoutRedraws).join("\n") : text;
}

function withoutRedraws(line: string): string {
	const forms = line.split("\r").filter(Boolean);
	const stays = (form: string, index: number): boolean =>
		index === forms.length - 1 || (form !== forms[index + 1] && (!PROGRESS.test(form) || FAILURE_LINE.test(form)));
	return forms.filter(stays).join("\n");
}
