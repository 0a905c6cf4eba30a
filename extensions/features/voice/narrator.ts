import { errorMessage } from "../../config/diagnostic.ts";
import type { EchoGate } from "./echo.ts";
import type { VoiceHost } from "./settings.ts";
import { speak } from "./speaker.ts";
import { speakable } from "./text.ts";

export interface Narration {
	outcome: "completed" | "interrupted" | "superseded" | "failed";
	cause?: string;
}

/** Says one thing at a time, and never while the user is speaking. */
export class Narrator {
	private readonly host: VoiceHost;
	private readonly gate: EchoGate;
	private readonly untilQuiet: (signal: AbortSignal) => Promise<void>;
	private current: { controller: AbortController; done: Promise<Narration> } | undefined;

	constructor(host: VoiceHost, gate: EchoGate, untilQuiet: (signal: AbortSignal) => Promise<void>) {
		this.host = host;
		this.gate = gate;
		this.untilQuiet = untilQuiet;
	}

	get isSpeaking(): boolean {
		return this.current !== undefined;
	}

	say(text: string, outer?: AbortSignal): Promise<Narration> {
		const previous = this.current;
		const controller = new AbortController();
		const signal = AbortSignal.any([controller.signal, outer ?? controller.signal]);
		previous?.controller.abort("superseded");
		const play = async (): Promise<Narration> => {
			await previous?.done;
			await this.untilQuiet(signal);
			if (!signal.aborted) {
				this.gate.enter("starting");
				const persona = this.host.session.loadout.profile?.identity.voice;
				await speak(this.host.settings, persona, speakable(text), signal, () => this.gate.enter("playing")).finally(
					() => this.gate.enter("fading"),
				);
			}
			return {
				outcome: !signal.aborted ? "completed" : signal.reason === "superseded" ? "superseded" : "interrupted",
			};
		};
		const done = play()
			.catch((error): Narration => ({ outcome: "failed", cause: errorMessage(error) }))
			.finally(() => {
				if (this.current?.controller === controller) this.current = undefined;
			});
		this.current = { controller, done };
		return done;
	}

	interrupt(): void {
		this.current?.controller.abort("interrupted");
	}
}
