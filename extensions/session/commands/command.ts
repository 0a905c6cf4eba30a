import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { fuzzyFilter, replaceControlCharacters } from "@earendil-works/pi-tui";
import { fail } from "../output.ts";

export type Handler = (argument: string, ctx: ExtensionCommandContext) => Promise<void>;

/** Pi only logs what a command throws, and would go on to the next prompt. */
export function reportingErrors(handler: Handler): Handler {
	return (argument, ctx) => handler(argument.trim(), ctx).catch((error) => fail(ctx, error));
}

/** Completes the last word of an argument. `head` is all that stands before that word. */
export function complete(
	head: string,
	word: string,
	options: { name: string; description?: string }[],
): AutocompleteItem[] {
	// A finished word gets no menu, so that Enter runs the command and does not pick a longer name.
	if (options.some(({ name }) => name === word)) return [];
	return fuzzyFilter(options, word, ({ name }) => name).map(({ name, description = "" }) => ({
		value: head + name,
		label: replaceControlCharacters(name),
		description: replaceControlCharacters(description),
	}));
}

export async function untilIdle(ctx: ExtensionCommandContext): Promise<void> {
	while (!ctx.isIdle()) await ctx.waitForIdle();
}

/** Sends a prompt for the user. Headless, Pi would exit when the command returns, so this waits for the run. */
export async function startRun(pi: ExtensionAPI, ctx: ExtensionCommandContext, text: string): Promise<void> {
	const settled = Promise.withResolvers<void>();
	const unsubscribe = pi.on("agent_settled", () => settled.resolve());
	pi.sendUserMessage(text, { deliverAs: "steer" });
	if (!ctx.hasUI) await settled.promise.then(() => untilIdle(ctx));
	unsubscribe();
}
