import { readPrompt } from "../../config/pack.ts";
import { textOf } from "../../session/messages.ts";
import { findModel } from "../../session/models.ts";
import type { VoiceHost } from "./settings.ts";
import { BRIEF_CHARACTERS, brief, isMending, speakable, spokenWords } from "./text.ts";

const MAX_CORRECTED_CHARACTERS = 500;
const MAX_SUMMARISED_CHARACTERS = 12_000;
const MAX_NAMES = 100;

/** The text as it was most likely said. A model's answer counts only if it changes little. */
export async function correct(host: VoiceHost, heard: string, signal: AbortSignal): Promise<string> {
	if (heard.length > MAX_CORRECTED_CHARACTERS) return heard;
	const { skills, commands, servers } = host.session.loadout;
	const names = [...servers, ...commands, ...skills].slice(0, MAX_NAMES).map(({ name }) => name);
	const instructions = `${readPrompt("voice-correction")}${names.length > 0 ? `\nNames in use: ${names.join(", ")}` : ""}`;
	const corrected = spokenWords(await askModel(host, instructions, heard, 4000, signal));
	return corrected && isMending(heard, corrected) ? corrected : heard;
}

/** What to say of a reply that the agent did not narrate. */
export async function summarise(host: VoiceHost, reply: string, signal: AbortSignal): Promise<string> {
	const text = speakable(reply);
	if (text.length <= BRIEF_CHARACTERS) return text;
	return brief(
		speakable(
			await askModel(host, readPrompt("voice-summary"), text.slice(0, MAX_SUMMARISED_CHARACTERS), 8000, signal),
		) || text,
	);
}

/** Empty if no model is set, or it fails or is late. */
async function askModel(
	{ session, ctx, settings }: VoiceHost,
	systemPrompt: string,
	content: string,
	timeoutMs: number,
	signal: AbortSignal,
): Promise<string> {
	try {
		const name = settings.autoCapture?.model;
		if (!name) return "";
		const model = findModel(ctx, name, "voice.autoCapture.model");
		const options = {
			maxTokens: 400,
			maxRetries: 0,
			signal: AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]),
		};
		const reply = await ctx.modelRegistry
			.streamSimple(model, { systemPrompt, messages: [{ role: "user", content, timestamp: Date.now() }] }, options)
			.result();
		session.pi.appendUsage({ kind: "voice", provider: model.provider, model: model.id, usage: reply.usage });
		return reply.stopReason === "stop" ? textOf(reply.content) : "";
	} catch {
		return "";
	}
}
