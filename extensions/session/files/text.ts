/** Lines `start` up to but not including `end`, counted from 0. An empty span is the gap before `start`. */
export interface Span {
	start: number;
	end: number;
}

const BOM = "\xef\xbb\xbf";

/** UTF-8 text as a byte string: one character for each byte, so that slicing and joining change nothing. */
export function toBytes(text: string): string {
	return Buffer.from(text).toString("latin1");
}

export function fromBytes(bytes: string): string {
	return Buffer.from(bytes, "latin1").toString();
}

export function countNewlines(text: string, start = 0, end = text.length): number {
	let count = 0;
	for (let at = text.indexOf("\n", start); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) count++;
	return count;
}

/** A file's exact bytes, by line. A line ends in LF or CRLF, and a BOM belongs to no line. */
export class Text {
	readonly bom: string;
	/** All that follows the BOM, as a byte string. */
	readonly bytes: string;
	readonly count: number;
	private readonly starts: Uint32Array;

	constructor(buffer: Buffer) {
		const all = buffer.toString("latin1");
		this.bom = all.startsWith(BOM) ? BOM : "";
		this.bytes = all.slice(this.bom.length);
		let starts = new Uint32Array(1024);
		let count = 0;
		for (let at = 0; at < this.bytes.length; ) {
			at = this.bytes.indexOf("\n", at) + 1 || this.bytes.length;
			if (++count === starts.length) {
				const grown = new Uint32Array(count * 4);
				grown.set(starts);
				starts = grown;
			}
			starts[count] = at;
		}
		this.starts = starts;
		this.count = count;
	}

	/** Where a line starts in `bytes`. Any line past the last starts at the end. */
	offset(line: number): number {
		return this.starts[Math.max(0, Math.min(line, this.count))] ?? 0;
	}

	/** The line that holds the byte at `offset`. */
	lineAt(offset: number): number {
		let [low, high] = [0, Math.max(0, this.count - 1)];
		while (low < high) {
			const middle = Math.ceil((low + high) / 2);
			if (this.offset(middle) <= offset) low = middle;
			else high = middle - 1;
		}
		return low;
	}

	slice(start: number, end: number): string {
		return this.bytes.slice(this.offset(start), this.offset(end));
	}

	/** Empty for a last line without one, and for a line that does not exist. */
	ending(line: number): string {
		const whole = this.slice(line, line + 1);
		return whole.endsWith("\r\n") ? "\r\n" : whole.endsWith("\n") ? "\n" : "";
	}

	/** A line's bytes without its ending. */
	content(line: number): string {
		return this.bytes.slice(this.offset(line), this.offset(line + 1) - this.ending(line).length);
	}

	/** A line as the model sees it. */
	display(line: number): string {
		return fromBytes(this.content(line));
	}
}
