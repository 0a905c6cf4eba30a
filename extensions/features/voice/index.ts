import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { once } from "../../catalog/once.ts";
import { completeWords } from "../../session/commands/command.ts";
import type { Feature } from "../../session/features.ts";
import { fail } from "../../session/output.ts";
import type { Session } from "../../session/session.ts";
import type { Voice } from "./voice.ts";

export const VOICE_KEY = "alt+r";
export const WORDS = ["auto", "off", "retry", "discard", "setup"];

export default function voice(session: Session): Feature {
	const { pi } = session;
	let loaded: Voice | undefined;
	const load = once(async () => {
		loaded = new (await import("./voice.ts")).Voice(session);
		return loaded;
	});
	const run = async (argument: string, ctx: ExtensionContext): Promise<void> =>
		(await load()).command(argument.trim(), ctx).catch((error) => fail(ctx, error));

	pi.registerCommand("voice", {
		description: `Dictate into the editor, or ${WORDS.join(", ")}`,
		getArgumentCompletions: completeWords(WORDS),
		handler: run,
	});
	pi.registerCommand("voice-auto", {
		description: "Talk hands-free, or stop that",
		handler: (argument, ctx) => run(`auto ${argument}`, ctx),
	});
	pi.registerShortcut(VOICE_KEY, {
		description: "Dictate, or close the microphone",
		handler: (ctx) => run(loaded?.conversation ? "off" : "", ctx),
	});
	return { listener: () => loaded?.conversation };
}
