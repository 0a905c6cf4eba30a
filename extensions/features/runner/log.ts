import { closeSync, ftruncateSync, mkdirSync, openSync, readSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { errorMessage } from "../../config/diagnostic.ts";
import { MiB } from "../../config/text-file.ts";
import { countNewlines } from "../../session/files/text.ts";

export const HEAD_BYTES = 32 * MiB;
export const TAIL_BYTES = 256 * 1024;
const TAIL_FLUSH_MS = 500;
const BLOCK_BYTES = 256 * 1024;

/**
 * A run's raw output. The file holds all of it up to `HEAD_BYTES`, and after that a marker and the newest
 * `TAIL_BYTES`. The newest bytes are in memory too, so a run goes on working when the disk does not.
 */
export class RunLog {
	readonly path: string;
	/** How many bytes the run has written. Every position here counts in those. */
	size = 0;
	/** Why the file is incomplete, apart from its cap. */
	failure: string | undefined;
	private file: number | undefined;
	private saved = 0;
	private ring = Buffer.alloc(0);
	private flush: NodeJS.Timeout | undefined;

	constructor(path: string) {
		this.path = path;
		this.guarded(() => {
			mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
			this.file = openSync(path, "wx", 0o600);
		});
	}

	append(chunk: Buffer): void {
		const head = chunk.subarray(0, Math.max(0, HEAD_BYTES - this.size));
		this.remember(chunk);
		this.size += chunk.length;
		this.guarded(() => {
			this.saved += this.write(head, this.saved);
		});
		if (this.size > HEAD_BYTES) this.flush ??= setTimeout(() => this.flushTail(), TAIL_FLUSH_MS).unref();
	}

	/** The newest bytes from `from` on, as far as memory has them. */
	recent(from = 0): Buffer {
		const start = Math.max(from, this.size - TAIL_BYTES) % TAIL_BYTES;
		const length = Math.min(this.size - from, TAIL_BYTES);
		const first = this.ring.subarray(start, start + length);
		return Buffer.concat([first, this.ring.subarray(0, length - first.length)]);
	}

	/** All that is kept from `from` on, with a marker where something is not. */
	read(from = 0): Buffer {
		const remembered = Math.max(0, this.size - TAIL_BYTES);
		if (from >= remembered) return this.recent(from);
		const head = this.readSaved(from, Math.min(this.saved, remembered));
		const dropped = remembered - from - head.length;
		return Buffer.concat([head, Buffer.from(dropped > 0 ? marker(dropped) : ""), this.recent()]);
	}

	/** What `read` gives, in blocks of whole lines, each with the position at which it ends. */
	*blocks(from = 0): Generator<{ bytes: Buffer; end: number }> {
		let start = from;
		for (let length = BLOCK_BYTES; start + length <= this.saved; ) {
			const bytes = this.readSaved(start, start + length);
			const whole = bytes.lastIndexOf(10) + 1;
			start += whole;
			length = whole > 0 ? BLOCK_BYTES : length * 2;
			if (whole > 0) yield { bytes: bytes.subarray(0, whole), end: start };
		}
		if (start < this.size) yield { bytes: this.read(start), end: this.size };
	}

	countLines(): number {
		return this.blocks().reduce((count, { bytes }) => count + countLines(bytes), 0);
	}

	flushTail(): void {
		clearTimeout(this.flush);
		this.flush = undefined;
		if (this.size <= HEAD_BYTES) return;
		this.guarded(() => {
			const end = HEAD_BYTES + this.write(this.read(HEAD_BYTES), HEAD_BYTES);
			if (this.file !== undefined) ftruncateSync(this.file, end);
		});
	}

	close(): void {
		this.flushTail();
		const { file } = this;
		this.file = undefined;
		if (file !== undefined) this.guarded(() => closeSync(file));
	}

	/** Where the whole output is, or why it is not. */
	whereabouts(): string {
		if (this.failure) return `The log could not be saved: ${this.failure}`;
		const capped = this.size > HEAD_BYTES + TAIL_BYTES;
		return `${capped ? `Log (first ${HEAD_BYTES / MiB} MiB and the end)` : "Full output"}: ${this.path}`;
	}

	private remember(chunk: Buffer): void {
		const needed = Math.min(TAIL_BYTES, this.size + chunk.length);
		if (this.ring.length < needed) this.ring = Buffer.concat([this.ring], Math.min(TAIL_BYTES, needed * 4));
		const kept = chunk.subarray(-TAIL_BYTES);
		const copied = kept.copy(this.ring, (this.size + chunk.length - kept.length) % TAIL_BYTES);
		kept.copy(this.ring, 0, copied);
	}

	private readSaved(from: number, to: number): Buffer {
		if (to <= from) return Buffer.alloc(0);
		let file: number | undefined;
		try {
			file = openSync(this.path, "r");
			const bytes = Buffer.allocUnsafe(to - from);
			return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, from));
		} catch {
			// The log has been deleted, which the marker will show.
			return Buffer.alloc(0);
		} finally {
			if (file !== undefined) closeSync(file);
		}
	}

	private write(bytes: Buffer, position: number): number {
		let done = 0;
		while (this.file !== undefined && !this.failure && done < bytes.length) {
			done += writeSync(this.file, bytes, done, bytes.length - done, position + done);
		}
		return done;
	}

	private guarded(action: () => void): void {
		try {
			action();
		} catch (error) {
			this.failure ??= errorMessage(error);
		}
	}
}

export function countLines(bytes: Buffer): number {
	return countNewlines(bytes.toString("latin1")) + (bytes.at(-1) === 10 ? 0 : 1);
}

function marker(bytes: number): string {
	return `\n[${bytes} bytes of output are not kept]\n`;
}
