import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isFolder } from "../../catalog/disk.ts";
import { newId } from "../../session/ids.ts";
import { tryLock } from "../../session/store/lock.ts";
import { SAMPLE_RATE } from "./microphone.ts";

/** What was said, as a folder of WAV files. It is there until its text has been delivered. */
export class Recording {
	readonly folder: string;
	private release: (() => void) | undefined;
	private count = 0;

	constructor(home: string, name = `${Date.now()}-${newId()}`) {
		this.folder = join(home, "recordings", name);
	}

	/** Those that failed, or whose Pi was killed, the newest first. */
	static kept(home: string): Recording[] {
		const folder = join(home, "recordings");
		const names = isFolder(folder) ? readdirSync(folder).filter((name) => /^\d+-\w+$/.test(name)) : [];
		return names
			.sort()
			.reverse()
			.map((name) => new Recording(home, name));
	}

	/** Whether it is this process's now. */
	claim(): boolean {
		this.release ??= tryLock(`${this.folder}.lock`);
		return this.release !== undefined;
	}

	add(samples: Buffer): string {
		this.claim();
		mkdirSync(this.folder, { recursive: true, mode: 0o700 });
		const path = join(this.folder, `${String(++this.count).padStart(4, "0")}.wav`);
		writeFileSync(path, toWav(samples), { mode: 0o600 });
		return path;
	}

	files(): string[] {
		return (isFolder(this.folder) ? readdirSync(this.folder) : [])
			.filter((name) => name.endsWith(".wav"))
			.sort()
			.map((name) => join(this.folder, name));
	}

	keep(): void {
		this.release?.();
		this.release = undefined;
	}

	discard(): void {
		rmSync(this.folder, { recursive: true, force: true });
		this.keep();
	}
}

export function toWav(samples: Buffer): Buffer {
	const numbers = (...values: number[]): Buffer => Buffer.from(Uint32Array.from(values).buffer);
	const [pcmMono, sixteenBits] = [0x1_0001, 0x10_0002];
	const format = numbers(16, pcmMono, SAMPLE_RATE, SAMPLE_RATE * 2, sixteenBits);
	return Buffer.concat([
		Buffer.from("RIFF"),
		numbers(36 + samples.length),
		Buffer.from("WAVEfmt "),
		format,
		Buffer.from("data"),
		numbers(samples.length),
		samples,
	]);
}
