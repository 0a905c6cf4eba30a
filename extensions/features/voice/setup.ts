import { availableParallelism } from "node:os";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { once } from "../../catalog/once.ts";
import { attempt, errorMessage } from "../../config/diagnostic.ts";
import { type Finding, outcome, showFindings } from "../../session/commands/findings.ts";
import { isOffline } from "../../session/launch.ts";
import { footerNote } from "../../session/output.ts";
import type { Session } from "../../session/session.ts";
import { createEngine, engineName, languageOf } from "./engines.ts";
import { showMicrophone } from "./footer.ts";
import { FRAME_MS, openMicrophone } from "./microphone.ts";
import { downloadModel, findModelFile, MODELS, modelPath, modelUrl } from "./models.ts";
import { Recording } from "./recording.ts";
import type { VoiceSettings } from "./settings.ts";
import { speak, speakerOf } from "./speaker.ts";

const TRIAL_MS = 500;

export async function setup(
	session: Session,
	ctx: ExtensionContext,
	settings: VoiceSettings,
	signal: AbortSignal,
): Promise<void> {
	const findings: Finding[] = [await outcome("microphone", tryMicrophone(ctx, settings, signal))];
	signal.throwIfAborted();
	const lacksModel =
		engineName(settings) === "whisper-cpp" &&
		!settings.adapters?.["whisper-cpp"]?.model &&
		!attempt([], "", () => findModelFile(settings, undefined));
	if (lacksModel) findings.push(await outcome("model", offerModel(session, ctx, settings, signal)));
	findings.push(await outcome("engine", tryEngine(settings, signal)));
	const trySpeaker = async (): Promise<string> => {
		await speak(settings, session.loadout.profile?.identity.voice, "Voice is set up.", signal);
		return `${speakerOf(settings).program} has played a test.`;
	};
	findings.push(await outcome("speaker", trySpeaker()));
	await showFindings(
		ctx,
		findings.map((finding) => ({
			...finding,
			text: finding.text.replace(/^(?:Recorder|Engine|Speaker): | See \/voice setup\.$/g, ""),
		})),
	);
}

async function tryMicrophone(ctx: ExtensionContext, settings: VoiceSettings, signal: AbortSignal): Promise<string> {
	let [ms, peak] = [0, 0];
	const microphone = openMicrophone(settings, ({ level }) => {
		peak = Math.max(peak, level);
		ms += FRAME_MS;
		if (ms >= TRIAL_MS) microphone.close();
	});
	showMicrophone(ctx, "testing");
	const close = once(() => {
		microphone.close();
		showMicrophone(ctx, undefined);
	});
	signal.addEventListener("abort", close);
	await microphone.closed.finally(close);
	return peak > 0
		? `It records, at ${Math.round(20 * Math.log10(peak))} dB.`
		: "It records, but no sound at all. It may be muted, or the terminal may not be allowed to use it.";
}

async function tryEngine(settings: VoiceSettings, signal: AbortSignal): Promise<string> {
	const engine = createEngine(settings);
	const recording = new Recording(settings.folder);
	try {
		await engine.transcribe(
			recording.add(Buffer.alloc(32_000)),
			AbortSignal.any([signal, AbortSignal.timeout(600_000)]),
		);
		return `${engine.description}, for the language ${languageOf(settings)}.`;
	} finally {
		engine.close?.();
		recording.discard();
	}
}

async function offerModel(
	session: Session,
	ctx: ExtensionContext,
	settings: VoiceSettings,
	signal: AbortSignal,
): Promise<string> {
	const fitting = process.platform === "darwin" && process.arch === "arm64" ? 0 : availableParallelism() >= 4 ? 1 : 2;
	const models = MODELS.toSorted((a, b) => Number(b === MODELS[fitting]) - Number(a === MODELS[fitting]));
	const labels = models.map(({ name, megabytes, note }) => `${name}, ${megabytes} MB: ${note}`);
	const byHand = `Save ${modelUrl(models[0]?.name ?? "")} in ${settings.folder}/models.`;
	if (!ctx.hasUI || isOffline(session.args))
		throw new Error(`Po cannot download one ${ctx.hasUI ? "while Pi is offline" : "without asking"}. ${byHand}`);
	const model =
		models[
			labels.indexOf(
				(await ctx.ui.select(
					`Download a Whisper model from ${new URL(modelUrl("")).host}? The first suits this machine.`,
					labels,
					{ signal },
				)) ?? "",
			)
		];
	if (!model) throw new Error("None was downloaded.");
	const showNote = footerNote(ctx, "po-progress");
	const path = modelPath(settings, model.name);
	await downloadModel(modelUrl(model.name), path, signal, (bytes, total) =>
		showNote(`Downloading ${model.name}: ${Math.floor((100 * bytes) / (total || model.megabytes * 1e6))}%`),
	)
		.catch((error) => Promise.reject(new Error(`The download failed: ${errorMessage(error)}`)))
		.finally(() => signal.aborted || showNote(undefined));
	return `Saved as ${path}.`;
}
