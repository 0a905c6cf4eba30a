import { basename } from "node:path";
import { spawnTethered } from "../../../native/tether.ts";
import { packFile } from "../../config/pack.ts";
import { failure, requireProgram, type VoiceSettings } from "./settings.ts";

export const SAMPLE_RATE = 16_000;
export const FRAME_MS = 32;
const FRAME_BYTES = 1024;
const MAX_QUIET_MS = 10_000;

export interface Frame {
	samples: Buffer;
	/** How likely it is speech, from 0 to 1. */
	speech: number;
	/** The root mean square, from 0 to 1. */
	level: number;
}

export interface Microphone {
	/** Rejects if the recorder fails, and resolves once `close` has ended it. */
	closed: Promise<void>;
	close(): void;
}

/** The arguments that make a well-known recorder write Po's format. Any other gets the device alone. */
const RECORDERS: Record<string, (device: string | undefined) => string[]> = {
	rec: () => ["-q", "-t", "raw", "-r", "16000", "-e", "signed", "-b", "16", "-c", "1", "-"],
	arecord: (device) => [
		"-q",
		"-t",
		"raw",
		"-f",
		"S16_LE",
		"-r",
		"16000",
		"-c",
		"1",
		...(device ? ["-D", device] : []),
	],
	parec: (device) => [
		"--format=s16le",
		"--rate=16000",
		"--channels=1",
		"--latency-msec=32",
		...(device ? ["-d", device] : []),
	],
};

export function openMicrophone(settings: VoiceSettings, onFrame: (frame: Frame) => void): Microphone {
	const { binary, device } = settings.recorder ?? {};
	const devices = device ? [device] : [];
	const { child, ended, stop } = binary
		? spawnTethered(requireProgram("Recorder", binary, settings), RECORDERS[basename(binary)]?.(device) ?? devices)
		: spawnTethered(process.execPath, [packFile("native/audio.js"), "record", ...devices]);
	const size = FRAME_BYTES + (binary ? 0 : 1);
	const judge = loudnessJudge();
	let pending: Buffer = Buffer.alloc(0);
	let trouble: string | undefined = "It stopped.";
	const close = (cause?: string): void => {
		trouble = cause;
		child.stdout.removeAllListeners("data").resume();
		stop();
	};
	const watchdog = setTimeout(close, MAX_QUIET_MS, `It gave no audio for ${MAX_QUIET_MS / 1000} seconds.`);
	child.stdout.on("data", (chunk: Buffer) => {
		watchdog.refresh();
		for (
			pending = Buffer.concat([pending, chunk]);
			trouble && pending.length >= size;
			pending = pending.subarray(size)
		) {
			const samples = pending.subarray(size - FRAME_BYTES, size);
			const level = levelOf(samples);
			onFrame({ samples, level, speech: binary ? judge(level) : (pending[0] ?? 0) / 255 });
		}
	});
	const closed = ended.then((cause) => {
		clearTimeout(watchdog);
		const hint = cause?.includes("libasound")
			? "Install it: sudo apt install libasound2 libasound2-plugins"
			: "See /voice setup.";
		if (cause ?? trouble) throw failure("Recorder", `${cause ?? trouble} ${hint}`);
	});
	return { closed, close: () => close() };
}

function levelOf(samples: Buffer): number {
	let sum = 0;
	for (let offset = 0; offset < samples.length; offset += 2) sum += samples.readInt16LE(offset) ** 2;
	return Math.sqrt(sum / (samples.length / 2)) / 32_768;
}

/** Another program's audio comes without a verdict. Speech is then what stands out from the quietest of the last seconds. */
function loudnessJudge(): (level: number) => number {
	const recent: number[] = [];
	return (level) => {
		if (recent.push(level) > 5000 / FRAME_MS) recent.shift();
		return Number(level > Math.max(0.01, Math.min(...recent) * 4));
	};
}
