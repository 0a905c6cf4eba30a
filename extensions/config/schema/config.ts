import { z } from "zod";
import { text, texts, thinking } from "./parts.ts";

const modelChoice = z.strictObject({ model: text.describe("provider/id"), thinking }).partial();
const threshold = z.number().min(0.05).max(0.99);

const planning = z.strictObject({ main: modelChoice, subagents: modelChoice, plansDirectory: text }).partial();

const autocompact = modelChoice
	.extend({
		enabled: z.boolean(),
		overrides: z.array(z.strictObject({ model: text, tokens: z.int().positive() })),
		thresholds: z.strictObject({ pass1: threshold, pass2: threshold, pass3: threshold }).partial(),
	})
	.partial();

const adapter = z
	.strictObject({ binary: text, model: z.union([z.strictObject({ path: text }), z.strictObject({ id: text })]) })
	.partial();

const autoCapture = z
	.strictObject({
		model: text,
		startPhrases: texts,
		stopPhrases: texts,
		utteranceIdleMs: z.int().min(1500).max(10_000),
		transcriptionTimeoutMs: z.int().min(1000).max(120_000),
		tts: z
			.strictObject({
				engine: z.enum(["macos-say", "piper", "espeak-ng"]),
				binary: text,
				voice: text,
				rate: z.int().min(80).max(500),
			})
			.partial(),
	})
	.partial();

const voice = z
	.strictObject({
		engine: z.enum(["auto", "whisper-cpp", "openai-whisper", "mlx-whisper", "command"]),
		language: text,
		recorder: z.strictObject({ binary: text, device: text }).partial(),
		adapters: z
			.strictObject({
				"whisper-cpp": adapter.extend({ model: z.strictObject({ path: text }).optional() }),
				"openai-whisper": adapter,
				"mlx-whisper": adapter,
				command: z.strictObject({ binary: text, args: texts.describe("With {file} and {language}.") }).partial(),
			})
			.partial(),
		autoCapture: autoCapture.describe("Personal file only."),
	})
	.partial();

export const configSchema = z
	.strictObject({
		projectTrust: z
			.enum(["ask", "always", "never"])
			.describe("Whether a repository's files take effect. Personal file only."),
		editor: z
			.strictObject({ command: text.describe("The shell command that opens a file, such as `code --wait`.") })
			.partial()
			.nullable()
			.describe("Personal file only."),
		selection: z
			.strictObject({ majorMode: text, domains: texts, profile: text })
			.partial()
			.nullable()
			.describe("What a new session starts with. A repository's block replaces the personal one."),
		modes: z.strictObject({ planning, autocompact }).partial().nullable(),
		voice: voice.nullable(),
		workspaces: z.array(z.strictObject({ name: text, instructions: z.string().optional() })),
	})
	.partial();

export type ConfigFile = z.infer<typeof configSchema>;
