import { type ExtensionContext, keyHint } from "@earendil-works/pi-coding-agent";
import { matchesKey } from "@earendil-works/pi-tui";
import { errorMessage } from "../../config/diagnostic.ts";
import { formatDuration } from "../../session/figures.ts";
import { framed } from "../../session/frame.ts";
import { textView } from "../../session/monitor.ts";
import type { Engine } from "./engines.ts";
import { showMicrophone } from "./footer.ts";
import { VOICE_KEY } from "./index.ts";
import { FRAME_MS, openMicrophone } from "./microphone.ts";
import { Recording } from "./recording.ts";
import { failure, type VoiceSettings } from "./settings.ts";
import { noWords, Utterance } from "./utterance.ts";

const MAX_MS = 30 * 60_000;
const METER_CELLS = 24;
const METER_DECIBELS = 60;
const TEXT_ROWS = 3;

interface Progress {
	ms: number;
	level: number;
	isRecording: boolean;
	pieces: string[];
}

/** Records until the user says that it is over, and puts the text in the editor. */
export async function dictate(
	ctx: ExtensionContext,
	settings: VoiceSettings,
	engine: Engine,
	signal: AbortSignal,
): Promise<void> {
	const utterance = new Utterance(settings, engine);
	const progress: Progress = { ms: 0, level: 0, isRecording: true, pieces: utterance.pieces };
	let peak = 0;
	const microphone = openMicrophone(settings, (frame) => {
		if (progress.ms === 0) showMicrophone(ctx, "recording");
		utterance.push(frame);
		progress.ms += FRAME_MS;
		progress.level = Math.max(frame.level, progress.level * 0.8);
		peak = Math.max(peak, frame.level);
		if (progress.ms >= MAX_MS) microphone.close();
	});
	showMicrophone(ctx, "opening");
	const cancelled = new AbortController();
	const end = (isCancel: boolean): void => {
		microphone.close();
		if (isCancel) utterance.cancel();
		if (isCancel) cancelled.abort();
	};
	signal.addEventListener("abort", () => {
		microphone.close();
		utterance.suspend();
		if (progress.isRecording) showMicrophone(ctx, undefined);
	});
	const work = microphone.closed
		.finally(() => {
			progress.isRecording = false;
			if (!signal.aborted) showMicrophone(ctx, undefined);
		})
		.then(
			() => (cancelled.signal.aborted || signal.aborted ? "" : utterance.finish()),
			(error) => {
				utterance.suspend();
				throw new Error(
					`${errorMessage(error)}${utterance.hasSpeech ? " What you said is kept: /voice retry." : ""}`,
				);
			},
		);
	const over = work.catch(() => {});
	await (ctx.mode === "tui" ? showMeter(ctx, progress, end, over) : askClient(ctx, end, over));
	if (cancelled.signal.aborted || signal.aborted) return;
	const text = await work;
	if (!utterance.hasSpeech)
		throw failure(
			"Silence",
			peak > 0
				? "No speech was heard."
				: "The microphone gave no sound at all. It may be muted, or the terminal may not be allowed to use it.",
		);
	deliver(ctx, utterance, text);
}

/** Transcribes the newest recording that was kept. */
export async function retry(
	ctx: ExtensionContext,
	settings: VoiceSettings,
	engine: Engine,
	signal: AbortSignal,
): Promise<void> {
	const recording = Recording.kept(settings.folder).find((candidate) => candidate.claim());
	if (!recording) throw new Error("No recording is kept.");
	const utterance = new Utterance(settings, engine, recording);
	signal.addEventListener("abort", () => utterance.suspend());
	const text = await utterance.finish();
	if (!signal.aborted) deliver(ctx, utterance, text);
}

function deliver({ ui }: ExtensionContext, utterance: Utterance, text: string): void {
	if (!text) throw noWords(utterance);
	const typed = ui.getEditorText();
	ui.setEditorText(/\S$/.test(typed) ? `${typed} ${text}` : typed + text);
	utterance.recording.discard();
}

async function askClient(
	{ ui }: ExtensionContext,
	end: (isCancel: boolean) => void,
	over: Promise<unknown>,
): Promise<void> {
	const dialog = new AbortController();
	void over.then(() => dialog.abort());
	const choice = await ui.select("Recording", ["Stop"], { signal: dialog.signal });
	if (!dialog.signal.aborted) end(choice === undefined);
	await over;
}

function showMeter(
	ctx: ExtensionContext,
	progress: Progress,
	end: (isCancel: boolean) => void,
	over: Promise<unknown>,
): Promise<void> {
	return ctx.ui.custom<void>((tui, theme, keys, done) => {
		const redraw = setInterval(() => tui.requestRender(), 80);
		void over.then(() => done());
		return {
			invalidate() {},
			dispose: () => clearInterval(redraw),
			render(width) {
				const { ms, level, isRecording, pieces } = progress;
				const lit = Math.round(Math.max(0, 1 + (20 * Math.log10(level)) / METER_DECIBELS) * METER_CELLS);
				const meter = `${theme.fg("error", "● Recording")} ${formatDuration(ms).padStart(4)}  ${theme.fg("success", "█".repeat(lit))}${theme.fg("dim", "░".repeat(METER_CELLS - lit))}`;
				const hints = [
					...(isRecording ? [keyHint("tui.select.confirm", "finish")] : []),
					keyHint("tui.select.cancel", "cancel"),
				];
				const head = !isRecording ? "Transcribing…" : ms > 0 ? meter : "Opening the microphone…";
				return framed(theme, width, [
					head,
					...textView(pieces.join(" "), width - 2).slice(-TEXT_ROWS),
					hints.join("  "),
				]);
			},
			handleInput(data) {
				if (keys.matches(data, "tui.select.cancel")) end(true);
				else if (keys.matches(data, "tui.select.confirm") || matchesKey(data, VOICE_KEY)) end(false);
			},
		};
	});
}
