import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { spawnTethered } from "../../../native/tether.ts";
import { resolvePath } from "../../config/places.ts";
import { findProgram } from "../../session/programs.ts";
import { findModelFile } from "./models.ts";
import { failure, requireProgram, type VoiceSettings } from "./settings.ts";
import { whisperServer } from "./whisper-server.ts";

/** Speech to text. */
export interface Engine {
	description: string;
	/** Loads the model ahead of the first words, if the engine can keep one. */
	warm?(): void;
	transcribe(wav: string, signal: AbortSignal): Promise<string>;
	close?(): void;
}

const PROGRAMS = {
	"whisper-cpp": "whisper-server",
	"mlx-whisper": "mlx_whisper",
	"openai-whisper": "whisper",
} as const;
type Name = keyof typeof PROGRAMS | "command";

/** With `auto`, the first that is set up or installed. */
export function engineName({ engine = "auto", adapters = {}, personal }: VoiceSettings): Name {
	if (engine !== "auto") return engine;
	const names = Object.keys(PROGRAMS) as (keyof typeof PROGRAMS)[];
	return (
		(["command", ...names] as const).find((name) => adapters[name]) ??
		names.find((name) => findProgram(PROGRAMS[name], personal)) ??
		"whisper-cpp"
	);
}

export function languageOf({ language }: VoiceSettings): string {
	return (language ?? new Intl.DateTimeFormat().resolvedOptions().locale).split(/[-_]/, 1)[0]?.toLowerCase() ?? "en";
}

export function createEngine(settings: VoiceSettings): Engine {
	const name = engineName(settings);
	const language = languageOf(settings);
	if (name === "command") {
		const { binary, args = ["{file}"] } = settings.adapters?.command ?? {};
		if (!binary) throw failure("Engine", "Set voice.adapters.command.binary in the personal config.yaml.");
		const program = requireProgram("Engine", binary, settings);
		const fill = (wav: string): string[] =>
			args.map((arg) => arg.replace(/\{(file|language)\}/g, (_, key) => (key === "file" ? wav : language)));
		return { description: program, transcribe: (wav, signal) => runToEnd(program, fill(wav), signal) };
	}
	const { binary = PROGRAMS[name], model: chosen } = settings.adapters?.[name] ?? {};
	// The original Po names the command-line program. Its sibling can keep the model loaded.
	const program = requireProgram("Engine", binary.replace(/whisper-cli$/, "whisper-server"), settings);
	const named = chosen && ("path" in chosen ? resolvePath(settings.personal, chosen.path) : chosen.id);
	if (name === "whisper-cpp") return whisperServer(program, findModelFile(settings, named), language);

	const model = named ?? (name === "mlx-whisper" ? "mlx-community/whisper-large-v3-turbo" : "small");
	const dash = name === "mlx-whisper" ? "-" : "_";
	return {
		description: `${program} with ${model}`,
		async transcribe(wav, signal) {
			const options = [`--model=${model}`, `--output${dash}format=txt`, `--output${dash}dir=${dirname(wav)}`];
			await runToEnd(program, [wav, ...options, ...(language === "auto" ? [] : [`--language=${language}`])], signal);
			return readFileSync(wav.replace(/wav$/, "txt"), "utf8");
		},
	};
}

async function runToEnd(program: string, args: string[], signal: AbortSignal): Promise<string> {
	const { child, ended, stop } = spawnTethered(program, args);
	signal.addEventListener("abort", stop);
	child.stdin.end();
	const [output, cause] = await Promise.all([text(child.stdout), ended]);
	signal.removeEventListener("abort", stop);
	signal.throwIfAborted();
	if (cause) throw new Error(cause);
	return output;
}
