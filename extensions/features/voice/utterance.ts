import { errorMessage } from "../../config/diagnostic.ts";
import { withDeadline } from "../../session/deadline.ts";
import type { Engine } from "./engines.ts";
import { FRAME_MS, type Frame } from "./microphone.ts";
import { Recording } from "./recording.ts";
import { failure, type VoiceSettings } from "./settings.ts";
import { spokenWords } from "./text.ts";

/** Kept before and after speech, since the detector is late for a soft start. */
const MARGIN_MS = 416;
/** A shorter sound is a click or a cough. */
const MIN_SPEECH_MS = 192;
/** Whisper hears 30 seconds at most. From the first length on, a breath is pause enough. */
const PIECE_MS = { long: 20_000, most: 28_000 };

export function isSpeech({ speech }: Frame): boolean {
	return speech >= 0.5;
}

export function noWords({ recording }: Utterance): Error {
	recording.keep();
	return failure("Engine", "It found no words in the speech. The recording is kept: /voice retry, or /voice discard.");
}

/** Something that the user says. It is cut at pauses, and each piece is transcribed while the user goes on. */
export class Utterance {
	readonly recording: Recording;
	/** The text so far. */
	readonly pieces: string[] = [];
	/** Since the last speech. */
	quietMs = 0;
	hasSpeech = false;
	totalSpeechMs = 0;
	private readonly engine: Engine;
	private readonly timeoutMs: number;
	private readonly controller = new AbortController();
	private frames: Frame[] = [];
	private speechMs = 0;
	private queue: Promise<void> = Promise.resolve();
	private waiting = 0;
	private trouble: string | undefined;

	constructor(settings: VoiceSettings, engine: Engine, recording = new Recording(settings.folder)) {
		this.recording = recording;
		this.engine = engine;
		this.timeoutMs = settings.autoCapture?.transcriptionTimeoutMs ?? 120_000;
		for (const file of recording.files()) this.transcribe(() => file);
	}

	push(frame: Frame): void {
		this.quietMs = isSpeech(frame) ? 0 : this.quietMs + FRAME_MS;
		this.speechMs += isSpeech(frame) ? FRAME_MS : 0;
		if (isSpeech(frame)) this.totalSpeechMs += FRAME_MS;
		this.hasSpeech ||= this.speechMs >= MIN_SPEECH_MS;
		if (this.quietMs > MARGIN_MS && this.speechMs < MIN_SPEECH_MS) this.speechMs = 0;
		this.frames.push(frame);
		// A long silence shrinks to its two margins.
		if (this.speechMs === 0) this.frames = this.frames.slice(-MARGIN_MS / FRAME_MS);
		else if (this.quietMs > 2 * MARGIN_MS) this.frames.splice(-MARGIN_MS / FRAME_MS - 1, 1);
		const lengthMs = this.frames.length * FRAME_MS;
		// While the engine is busy the piece grows, so that a slow one is not asked more often than it can answer.
		const isPause =
			(this.quietMs >= MARGIN_MS && this.waiting === 0) ||
			(lengthMs > PIECE_MS.long && this.quietMs >= 3 * FRAME_MS);
		if (isPause || lengthMs > PIECE_MS.most) this.cut();
	}

	/** Resolves to the text, which may be empty. If it rejects, the recording is kept. */
	async finish(): Promise<string> {
		this.cut();
		await this.queue;
		if (this.trouble === undefined) return this.pieces.join(" ");
		this.recording.keep();
		throw failure(
			"Engine",
			`${this.trouble.replace(/\.?$/, ".")}${this.recording.files().length > 0 ? " The recording is kept: /voice retry." : ""}`,
		);
	}

	/** Ends the transcription, and keeps what was said. */
	suspend(): void {
		this.cut();
		this.controller.abort();
		this.recording.keep();
	}

	cancel(): void {
		this.controller.abort();
		this.recording.discard();
	}

	private cut(): void {
		// The end of a sentence may be shorter than a cough.
		if (this.speechMs < (this.hasSpeech && this.quietMs < MARGIN_MS ? FRAME_MS : MIN_SPEECH_MS)) return;
		const samples = Buffer.concat(this.frames.splice(0).map((frame) => frame.samples));
		this.speechMs = 0;
		this.transcribe(() => this.recording.add(samples));
	}

	private transcribe(save: () => string): void {
		this.hasSpeech = true;
		this.waiting++;
		const before = this.queue;
		this.queue = (async () => {
			try {
				const file = save();
				await before;
				if (this.trouble !== undefined || this.controller.signal.aborted) return;
				const text = spokenWords(
					await withDeadline(this.timeoutMs / 60_000, this.controller.signal, (signal) =>
						this.engine.transcribe(file, signal),
					),
				);
				if (text) this.pieces.push(text);
			} catch (error) {
				this.trouble ??= errorMessage(error);
			} finally {
				this.waiting--;
			}
		})();
	}
}
