import { setTimeout as sleep } from "node:timers/promises";
import { getKeybindings, matchesKey } from "@earendil-works/pi-tui";
import { errorMessage } from "../../config/diagnostic.ts";
import { findModel } from "../../session/models.ts";
import { notify } from "../../session/output.ts";
import { correct } from "./assist.ts";
import { EchoGate } from "./echo.ts";
import type { Engine } from "./engines.ts";
import { showMicrophone } from "./footer.ts";
import { type Frame, type Microphone, openMicrophone } from "./microphone.ts";
import { offerNarration } from "./narrate.ts";
import { Narrator } from "./narrator.ts";
import type { VoiceHost } from "./settings.ts";
import { afterPhrase, beforePhrase } from "./text.ts";
import { noWords, Utterance } from "./utterance.ts";

const DEFAULT_IDLE_MS = 1500;
const DEFAULT_STOP_PHRASES = ["stop listening"];
/** Talk that never pauses, such as a radio's, is cut here. */
const MAX_UTTERANCE_MS = 5 * 60_000;
const MAX_WAIT_FOR_QUIET_MS = 30_000;
const MAX_FAILURES = 3;
/** A shorter sound in which the engine finds no words was likely none. */
const MIN_SENTENCE_MS = 1000;

/** Auto mode: listens until it is closed, and sends each utterance. */
export class Conversation {
	readonly narrator: Narrator;
	readonly closed: Promise<void>;
	private readonly host: VoiceHost;
	private readonly engine: Engine;
	private readonly microphone: Microphone;
	private readonly gate = new EchoGate(() => this.narrator.interrupt());
	private readonly lifetime = new AbortController();
	private readonly unsent = new Set<Utterance>();
	private utterance: Utterance;
	private startedAt = 0;
	private delivery: Promise<void> = Promise.resolve();
	private isAwake: boolean;
	private failures = 0;
	private asker: ((answer: string | undefined) => void) | undefined;
	private shown: string | undefined;
	/** The microphone is never open where the footer cannot say so. */
	private readonly leave = (): void => {
		this.microphone.close();
		notify(this.host.ctx, "Auto mode ended when Pi left the screen. /voice auto starts it again.", "info");
	};

	constructor(host: VoiceHost, engine: Engine) {
		const { ctx, settings } = host;
		if (settings.autoCapture?.model) findModel(ctx, settings.autoCapture.model, "voice.autoCapture.model");
		this.host = host;
		this.engine = engine;
		this.isAwake = !settings.autoCapture?.startPhrases?.length;
		this.utterance = new Utterance(settings, engine);
		this.narrator = new Narrator(host, this.gate, async (signal) => {
			for (
				const end = Date.now() + MAX_WAIT_FOR_QUIET_MS;
				this.utterance.hasSpeech && !signal.aborted && Date.now() < end;
			)
				await sleep(50);
		});
		this.microphone = openMicrophone(settings, (frame) => this.hear(frame));
		this.show("opening");
		const undo = [
			offerNarration(host, this.narrator, this.lifetime.signal),
			ctx.ui.onTerminalInput((data) => {
				if (getKeybindings().matches(data, "app.suspend")) this.leave();
				// The first Esc ends the speech, and only the next one the run.
				if (!this.narrator.isSpeaking || !matchesKey(data, "escape")) return undefined;
				this.narrator.interrupt();
				return { consume: true };
			}),
			() => process.off("SIGCONT", this.leave),
		];
		process.on("SIGCONT", this.leave);
		this.closed = this.microphone.closed
			.catch((error) => notify(ctx, errorMessage(error), "error"))
			.finally(() => {
				this.lifetime.abort();
				this.narrator.interrupt();
				this.asker?.(undefined);
				const left = [...this.unsent, this.utterance];
				const kept = left.filter(({ hasSpeech }) => hasSpeech && this.isAwake);
				for (const utterance of left) {
					if (kept.includes(utterance)) utterance.suspend();
					else utterance.cancel();
				}
				if (kept.length > 0) notify(ctx, "What you last said was not sent. It is kept: /voice retry.");
				for (const step of undo) step();
				showMicrophone(ctx, undefined);
			});
	}

	close(): Promise<void> {
		this.microphone.close();
		return this.closed;
	}

	/** Says a question, and resolves to the next utterance. */
	async ask(question: string, signal: AbortSignal): Promise<string | undefined> {
		if (signal.aborted || this.lifetime.signal.aborted) return undefined;
		const { cause } = await this.narrator.say(question, signal);
		// Nothing answers a question that was not heard, nor does what was said before it.
		if (cause) return void notify(this.host.ctx, cause);
		await this.delivery;
		const { promise, resolve } = Promise.withResolvers<string | undefined>();
		signal.addEventListener("abort", () => resolve(undefined));
		if (signal.aborted || this.lifetime.signal.aborted) return undefined;
		this.asker = resolve;
		return promise.finally(() => {
			this.asker = undefined;
		});
	}

	private hear(heard: Frame): void {
		// Pi has lent the terminal to an editor.
		if (this.host.ctx.mode === "tui" && process.stdin.isRaw === false) this.leave();
		for (const frame of this.gate.pass(heard)) this.utterance.push(frame);
		const { utterance } = this;
		if (!utterance.hasSpeech) this.startedAt = Date.now();
		const idleMs = this.host.settings.autoCapture?.utteranceIdleMs ?? DEFAULT_IDLE_MS;
		if (utterance.hasSpeech && (utterance.quietMs >= idleMs || Date.now() - this.startedAt > MAX_UTTERANCE_MS)) {
			this.utterance = new Utterance(this.host.settings, this.engine);
			this.unsent.add(utterance);
			const text = utterance.finish();
			text.catch(() => {});
			this.delivery = this.delivery.then(() => this.deliver(utterance, text));
		}
		const waiting = this.isAwake ? "listening" : `say "${this.host.settings.autoCapture?.startPhrases?.[0]}"`;
		this.show(
			this.narrator.isSpeaking
				? "speaking"
				: this.utterance.hasSpeech
					? "hearing"
					: this.unsent.size > 0
						? "transcribing"
						: waiting,
		);
	}

	private async deliver(utterance: Utterance, transcript: Promise<string>): Promise<void> {
		const { signal } = this.lifetime;
		const { startPhrases = [], stopPhrases = DEFAULT_STOP_PHRASES } = this.host.settings.autoCapture ?? {};
		try {
			const heard = await transcript;
			if (!heard && utterance.totalSpeechMs > MIN_SENTENCE_MS) throw noWords(utterance);
			const addressed = afterPhrase(heard, startPhrases) ?? (this.isAwake || this.asker ? heard : undefined);
			const beforeStop = addressed === undefined ? undefined : beforePhrase(addressed, stopPhrases);
			const said = beforeStop ?? addressed;
			const text = said && !this.asker ? await correct(this.host, said, signal) : said;
			// Pi takes no prompt while it compacts.
			while (text && !signal.aborted && !this.host.ctx.isIdle() && !this.host.ctx.signal) await sleep(100);
			if (signal.aborted) return;
			if (text && this.asker) this.asker(text);
			else if (text) this.host.session.pi.sendUserMessage(text, { deliverAs: "steer" });
			utterance.recording.discard();
			this.failures = 0;
			if (heard) this.isAwake = addressed !== undefined && beforeStop === undefined;
			if (beforeStop !== undefined && startPhrases.length === 0) this.microphone.close();
		} catch (error) {
			if (signal.aborted) return;
			// What is said while Po waits for a start phrase is not for Po.
			if (!this.isAwake) utterance.cancel();
			notify(
				this.host.ctx,
				this.isAwake ? errorMessage(error) : errorMessage(error).replace(/ The recording is kept.*/, ""),
				"error",
			);
			// A broken engine must not fill the disk with all that is said in the room.
			if (++this.failures >= MAX_FAILURES) this.microphone.close();
		} finally {
			this.unsent.delete(utterance);
		}
	}

	private show(state: string): void {
		if (state !== this.shown) showMicrophone(this.host.ctx, state);
		this.shown = state;
	}
}
