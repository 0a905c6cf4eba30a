import { TAG } from "../../session/files/hashline.ts";
import { type Span, Text } from "../../session/files/text.ts";

export interface PasteCheck {
	path: string;
	/** The file that is being written, as it is and as the model saw it. */
	versions: Text[];
	/** The lines that the new text replaces, as the model numbers them. */
	target: Span | undefined;
	/** Other files that the model has seen. Asked for only if the text has numbered lines. */
	others(): Buffer[];
}

const WITH_HEADER = new RegExp(`^\\[.+#${TAG}\\]\\r?\\n\\d+\\t`);
const NEARBY = 20;

/**
 * Whether `content` carries the prefixes of `read`. Real data has numbers and tabs too, so the form alone proves
 * nothing: the numbers have to be those of lines that the model was shown, or of the lines that it replaces.
 */
export function hasPastedPrefixes(content: string, { path, versions, target, others }: PasteCheck): boolean {
	if (!/^\d+\t/m.test(content)) return false;
	if (WITH_HEADER.test(content)) return true;
	const lines = content.split(/\r?\n/).filter(Boolean);
	const prefixed = lines.flatMap((line) => {
		// A blank line may have lost its tab.
		const [, number, text = ""] = /^(\d+)(?:\t(.*))?$/s.exec(line) ?? [];
		return number ? [{ line: Number(number) - 1, text }] : [];
	});
	const echoes = (source: Text): number =>
		prefixed.filter(({ line, text }) => text.trim() && source.display(line) === text).length;
	if (versions.some((version) => echoes(version) > 0)) return true;
	if (/\.(tsv|tab)$/i.test(path) || prefixed.length < lines.length) return false;

	const [file] = versions;
	if (file?.count && target && prefixed.every(({ line }, index) => line === target.start + index)) {
		return !/^[^\t\n]+\t/m.test(file.slice(target.start - NEARBY, target.end + NEARBY));
	}
	return others().some((other) => echoes(new Text(other)) >= Math.max(2, lines.length / 2));
}

export const PASTED_PREFIXES = "starts lines with the number and tab that read shows. Send the lines without them";

/** How many of the files last shown to the model are checked as the source of a paste. */
export const RECENT_FILES = 16;
