import { FRAME_MS, type Frame } from "./microphone.ts";
import { isSpeech } from "./utterance.ts";

/** How long Po's voice may stay in the room, and in the audio buffers. */
const TAIL_MS = 480;
/** A microphone that has not heard Po within this time does not hear it at all, as with headphones. */
const TRIAL_MS = 1504;
const INTERRUPTION_MS = 320;
const HELD_MS = 800;

/**
 * Keeps Po's own voice out of what is transcribed. While Po speaks, nothing passes. If the microphone cannot hear Po,
 * speech interrupts it, and passes once it has outlasted Po's voice.
 */
export class EchoGate {
	private readonly interrupt: () => void;
	private state: "open" | "starting" | "playing" | "fading" | "doubting" = "open";
	private ms = 0;
	private speechMs = 0;
	private hearsItself = false;
	private held: Frame[] = [];

	constructor(interrupt: () => void) {
		this.interrupt = interrupt;
	}

	/** `playing` is when the sound begins, and `fading` when it has ended. */
	enter(state: "starting" | "playing" | "fading"): void {
		if (state === "fading" && this.state === "doubting") return;
		this.state = state;
		this.ms = 0;
		this.speechMs = 0;
		this.hearsItself = false;
		this.held = [];
	}

	/** The frames that are the user's. */
	pass(frame: Frame): Frame[] {
		if (this.state === "open") return [frame];
		this.ms += FRAME_MS;
		this.speechMs = isSpeech(frame) ? this.speechMs + FRAME_MS : 0;
		if (this.state === "fading" && this.ms >= TAIL_MS) this.state = "open";
		if (this.state === "playing") {
			this.hearsItself ||= this.ms < TRIAL_MS && this.speechMs >= INTERRUPTION_MS / 2;
			this.held = [...this.held, frame].slice(-HELD_MS / FRAME_MS);
			if (this.hearsItself || this.speechMs < INTERRUPTION_MS) return [];
			[this.state, this.ms] = ["doubting", 0];
			this.interrupt();
		} else if (this.state === "doubting") {
			this.held.push(frame);
			const isUsers = this.ms > TAIL_MS && isSpeech(frame);
			if (isUsers || this.ms > 2 * TAIL_MS) this.state = "open";
			if (isUsers) return this.held.splice(0);
		}
		return [];
	}
}
