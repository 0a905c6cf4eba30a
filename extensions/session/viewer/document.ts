import { readFileSync, statSync } from "node:fs";
import { detectSupportedImageMimeTypeFromFile } from "@earendil-works/pi-coding-agent";
import { once } from "../../catalog/once.ts";
import { MiB } from "../../config/text-file.ts";
import { isBinary } from "../files/editable.ts";
import { digestOf } from "../files/snapshots.ts";
import { type Picture, readPicture } from "./picture.ts";

const MAX_BYTES = 32 * MiB;

/** Offsets into a document's `text`, in UTF-16 units. */
export interface Range {
	start: number;
	end: number;
}

/** A text as it was read once. Its lines are found only as far as they are asked for, so any length opens at once. */
export class TextDocument {
	readonly kind = "text";
	/** Its extension decides how it is shown. */
	readonly name: string;
	readonly content: Buffer;
	/** Without a BOM, and with LF for CRLF. */
	readonly text: string;
	readonly digest = once(() => digestOf(this.content));
	private readonly starts = [0];
	private isIndexed = false;

	constructor(name: string, content: Buffer) {
		this.name = name;
		this.content = content;
		this.text = content
			.toString()
			.replace(/^\uFEFF/, "")
			.replaceAll("\r\n", "\n");
	}

	get isMarkdown(): boolean {
		return /\.(?:md|markdown|mdx)$/i.test(this.name);
	}

	get lineCount(): number {
		this.indexUntil(() => false);
		return this.starts.length;
	}

	hasLine(line: number): boolean {
		this.indexUntil(() => this.starts.length > line);
		return line >= 0 && line < this.starts.length;
	}

	/** Without its ending. Lines count from 0. */
	line(line: number): Range & { text: string } {
		const start = (this.hasLine(line) ? this.starts[line] : undefined) ?? this.text.length;
		const found = this.text.indexOf("\n", start);
		const end = found < 0 ? this.text.length : found;
		return { start, end, text: this.text.slice(start, end) };
	}

	lineStart(offset: number): number {
		return this.starts[this.lineAt(offset)] ?? 0;
	}

	lineAt(offset: number): number {
		this.indexUntil(() => (this.starts.at(-1) ?? 0) > offset);
		let [low, high] = [0, this.starts.length - 1];
		while (low < high) {
			const middle = Math.ceil((low + high) / 2);
			if ((this.starts[middle] ?? 0) <= offset) low = middle;
			else high = middle - 1;
		}
		return low;
	}

	private indexUntil(isEnough: () => boolean): void {
		while (!this.isIndexed && !isEnough()) {
			const next = this.text.indexOf("\n", this.starts.at(-1)) + 1;
			if (next > 0 && next < this.text.length) this.starts.push(next);
			else this.isIndexed = true;
		}
	}
}

export type Document = TextDocument | Picture;

/** An error completes a sentence that names the file. */
export async function readDocument(path: string): Promise<Document> {
	const stats = statSync(path, { throwIfNoEntry: false });
	if (!stats?.isFile()) throw new Error(stats ? "it is not a file" : "it does not exist");
	if (stats.size > MAX_BYTES)
		throw new Error(`it has ${Math.ceil(stats.size / MiB)} MiB, and the limit is ${MAX_BYTES / MiB}`);
	const content = readFileSync(path);
	if (!isBinary(content)) return new TextDocument(path, content);
	const mimeType = await detectSupportedImageMimeTypeFromFile(path);
	if (!mimeType)
		throw new Error("it is binary or UTF-16, and only UTF-8 text and PNG, JPEG, GIF and WebP images can be shown");
	return readPicture(content, mimeType);
}
