import { type ExtensionContext, isToolCallEventType } from "@earendil-works/pi-coding-agent";
import { once } from "../../catalog/once.ts";
import { attempt } from "../../config/diagnostic.ts";
import { realPath, resolvePath } from "../../config/places.ts";
import type { Session } from "../session.ts";
import { readEditable } from "./editable.ts";
import { TAG } from "./hashline.ts";
import type { Snapshots } from "./snapshots.ts";
import { Text } from "./text.ts";

export const PASTED_PREFIXES = "starts lines with the number and tab that read shows. Send the lines without them";

const PREFIX = /^\d+\t/m;
const WITH_HEADER = new RegExp(`^\\[.+#${TAG}\\]\\r?\\n\\d+\\t`);
const NEARBY_LINES = 20;
/** How many earlier states of the file, and how many other files, count as the possible source of a paste. */
const OWN_VERSIONS = 4;
const OTHER_FILES = 16;

/**
 * Tells whether new text for `file` carries the prefixes of `read`. Real data has numbers and tabs too, so the form
 * alone proves nothing: the numbers must be those of lines that the model was shown, or of the lines that the text
 * replaces, which start at `firstLine`.
 */
export function pasteDetector(
	snapshots: Snapshots,
	ctx: ExtensionContext,
	path: string,
	file: Text | undefined,
): (content: string, firstLine: number | undefined) => boolean {
	const texts = (contents: (Buffer | undefined)[]): Text[] =>
		contents.flatMap((bytes) => (bytes ? new Text(bytes) : []));
	const versions = once(() =>
		texts(
			snapshots
				.of(ctx, path)
				.slice(-OWN_VERSIONS)
				.map(({ digest }) => snapshots.content(digest)),
		),
	);
	const others = once(() => texts(snapshots.recentContents(OTHER_FILES)));
	const isTable = /\.(tsv|tab)$/i.test(path);

	return (content, firstLine) => {
		if (!PREFIX.test(content)) return false;
		if (WITH_HEADER.test(content)) return true;
		const lines = content.split(/\r?\n/).filter(Boolean);
		const prefixed = lines.flatMap((line) => {
			// A blank line may have lost its tab.
			const [, number, text = ""] = /^(\d+)(?:\t(.*))?$/s.exec(line) ?? [];
			return number ? [{ line: Number(number) - 1, text }] : [];
		});
		// A table may well gain a column of row numbers. Only a row that already has columns shows a paste there.
		const telling = prefixed.filter(({ text }) => (isTable ? text.includes("\t") : /[^\s\d]/.test(text)));
		const echoes = (source: Text): number => telling.filter(({ line, text }) => source.display(line) === text).length;
		if (versions().some((version) => echoes(version) > 0)) return true;
		if (isTable || prefixed.length * 2 < lines.length) return false;

		if (file?.count && firstLine !== undefined && prefixed.every(({ line }, index) => line === firstLine + index)) {
			return !PREFIX.test(file.slice(firstLine - NEARBY_LINES, firstLine + lines.length + NEARBY_LINES));
		}
		return others().some((other) => echoes(other) >= Math.max(2, lines.length / 2));
	};
}

/** Refuses pasted prefixes in `write`, whoever provides it, while a feature shows numbered lines. */
export function guardWrites(session: Session): void {
	session.pi.on("tool_call", (event, ctx) => {
		if (!isToolCallEventType("write", event) || !PREFIX.test(event.input.content)) return undefined;
		if (!["read", "grep", "edit"].some((name) => session.hasFeature(name))) return undefined;
		const path = realPath(resolvePath(ctx.cwd, event.input.path));
		const old = attempt([], path, () => readEditable(path));
		const isPasted = pasteDetector(session.snapshots, ctx, path, typeof old === "object" ? new Text(old) : undefined);
		return isPasted(event.input.content, 0) ? { block: true, reason: `content ${PASTED_PREFIXES}.` } : undefined;
	});
}
