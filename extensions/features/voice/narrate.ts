import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { readPrompt } from "../../config/pack.ts";
import { lastReply, textOf } from "../../session/messages.ts";
import { notify } from "../../session/output.ts";
import { textResult } from "../../session/tools.ts";
import { summarise } from "./assist.ts";
import type { Narrator } from "./narrator.ts";
import type { VoiceHost } from "./settings.ts";

const parameters = Type.Object({ text: Type.String({ minLength: 1, maxLength: 4096 }) });

/** Gives the model `narrate`, and speaks for a run that did not use it. Returns what takes both away. */
export function offerNarration(host: VoiceHost, narrator: Narrator, lifetime: AbortSignal): () => void {
	const { pi } = host.session;
	const tool: ToolDefinition<typeof parameters, undefined> = {
		name: "narrate",
		label: "narrate",
		description: readPrompt("narrate"),
		parameters,
		exposure: "model-only",
		annotations: { readOnlyHint: true },
		async execute(_id, { text }, signal) {
			const { outcome, cause } = await narrator.say(text, signal);
			return textResult(cause ? `${outcome}\n${cause}` : outcome);
		},
	};
	let hasTried = false;
	let fallback = new AbortController();
	const speakFor = async (reply: string): Promise<void> => {
		const signal = AbortSignal.any([lifetime, fallback.signal]);
		const text = await summarise(host, reply, signal);
		const { cause } = text && !signal.aborted ? await narrator.say(text, signal) : {};
		if (cause && !lifetime.aborted) notify(host.ctx, cause);
	};
	const subscriptions = [
		// Here even a call with wrong arguments counts.
		pi.on("tool_execution_start", ({ toolName }) => {
			hasTried ||= toolName === tool.name;
		}),
		pi.on("agent_start", () => {
			fallback.abort();
			fallback = new AbortController();
		}),
		pi.on("agent_settled", ({ aborted }, ctx) => {
			const reply = lastReply(ctx);
			if (!hasTried && !aborted)
				void speakFor(
					reply?.stopReason === "error" ? "The model's provider gave an error." : textOf(reply?.content),
				);
			hasTried = false;
		}),
	];
	pi.registerTool(tool);
	return () => {
		for (const unsubscribe of subscriptions) unsubscribe();
		pi.registerTool({ ...tool, exposure: "hidden" });
	};
}
