import { once } from "node:events";
import { spawnTethered, type Tethered } from "../../../native/tether.ts";
import { readJson } from "../../catalog/disk.ts";
import { packFile } from "../../config/pack.ts";
import { resolvePath } from "../../config/places.ts";
import { failure, requireProgram, type VoiceSettings } from "./settings.ts";

type Voice = { voice?: string; rate?: number };

const PROGRAMS = { "macos-say": "say", piper: "piper", "espeak-ng": "espeak-ng" };
const USUAL_WORDS_A_MINUTE = 175;

export function speakerOf(settings: VoiceSettings): { engine: keyof typeof PROGRAMS; program: string } {
	const { engine: named, voice, binary } = settings.autoCapture?.tts ?? {};
	const engine =
		named ?? (voice?.endsWith(".onnx") ? "piper" : process.platform === "darwin" ? "macos-say" : "espeak-ng");
	return { engine, program: requireProgram("Speaker", binary ?? PROGRAMS[engine], settings) };
}

/** Resolves when the text has been played, or `signal` has ended that. `onSound` is called as it becomes audible. */
export async function speak(
	settings: VoiceSettings,
	persona: Record<string, unknown> | undefined,
	text: string,
	signal: AbortSignal,
	onSound = (): void => {},
): Promise<void> {
	const usual: Voice = settings.autoCapture?.tts ?? {};
	const rate = Number(persona?.rate) >= 80 && Number(persona?.rate) <= 500 ? Number(persona?.rate) : usual.rate;
	const play = async (voice: string | undefined): Promise<void> => {
		if (signal.aborted) return;
		const { child, ended, stop, announces } = start(settings, { voice, rate });
		signal.addEventListener("abort", stop);
		if (announces) once(child.stdout, "data").then(onSound, () => {});
		else onSound();
		child.stdout.resume();
		child.stdin.end(`${text}\n`);
		const cause = await ended;
		signal.removeEventListener("abort", stop);
		if (cause) throw failure("Speaker", cause);
	};
	// A persona may name a voice that only another machine's engine has.
	await (typeof persona?.voice === "string" ? play(persona.voice).catch(() => play(usual.voice)) : play(usual.voice));
}

function start(settings: VoiceSettings, { voice, rate }: Voice): Tethered & { announces?: boolean } {
	const { engine, program } = speakerOf(settings);
	if (engine !== "piper") {
		const speed = rate ? [engine === "macos-say" ? "-r" : "-s", `${rate}`] : [];
		return spawnTethered(program, [
			...(voice ? ["-v", voice] : []),
			...speed,
			...(engine === "espeak-ng" ? ["--stdin"] : []),
		]);
	}
	if (!voice?.endsWith(".onnx"))
		throw failure("Speaker", "Piper needs voice.autoCapture.tts.voice, the path of an .onnx file.");
	const model = resolvePath(settings.personal, voice);
	const { sample_rate: sampleRate } = readJson(`${model}.json`).audio as { sample_rate: number };
	const args = [
		"-m",
		model,
		"--output_raw",
		"--length_scale",
		`${USUAL_WORDS_A_MINUTE / (rate ?? USUAL_WORDS_A_MINUTE)}`,
	];
	return {
		...spawnTethered(process.execPath, [packFile("native/audio.js"), "play", `${sampleRate}`, program, ...args]),
		announces: true,
	};
}
