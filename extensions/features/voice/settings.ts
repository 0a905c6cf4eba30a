import { join } from "node:path";
import type { Config } from "../../config/config.ts";
import type { Settings } from "../../config/settings.ts";
import type { Parent } from "../../session/children/anchor.ts";
import { findProgram } from "../../session/programs.ts";

export type VoiceSettings = NonNullable<Settings["voice"]> & {
	/** What relative paths start from. */
	personal: string;
	folder: string;
};

export function voiceSettings({ settings, places }: Config): VoiceSettings {
	return { ...settings.voice, personal: places.personal, folder: join(places.personal, "voice") };
}

/** An error that says which part of the chain failed. */
export function failure(stage: "Recorder" | "Silence" | "Engine" | "Speaker", cause: string): Error {
	return new Error(`${stage}: ${cause}`);
}

const INSTALL: Record<string, { darwin?: string; linux: string }> = {
	"whisper-server": {
		darwin: "brew install whisper-cpp",
		linux: "brew install whisper-cpp, or micromamba install -c conda-forge whisper.cpp",
	},
	whisper: { linux: "pipx install openai-whisper" },
	mlx_whisper: { linux: "pipx install mlx-whisper" },
	piper: { linux: "pipx install piper-tts" },
	"espeak-ng": { darwin: "brew install espeak-ng", linux: "sudo apt install espeak-ng" },
};

export function requireProgram(
	stage: Parameters<typeof failure>[0],
	program: string,
	{ personal }: VoiceSettings,
): string {
	const path = findProgram(program, personal);
	if (path) return path;
	const ways = INSTALL[program];
	throw failure(
		stage,
		`${program} was not found.${ways ? ` Install it: ${(process.platform === "darwin" && ways.darwin) || ways.linux}` : ""}`,
	);
}

export type VoiceHost = Parent & { settings: VoiceSettings };
