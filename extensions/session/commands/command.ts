import type { ExtensionAPI, ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { fuzzyFilter, replaceControlCharacters } from "@earendil-works/pi-tui";
import { fail } from "../output.ts";

const MAX_START_SECONDS = 60;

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

/** Completes a command's first word. Only a prefix counts, since what follows the command may be free text. */
export function completeWords(words: string[]): (argument: string) => AutocompleteItem[] {
	return (argument) =>
		complete(
			"",
			argument,
			words.filter((word) => word.startsWith(argument)).map((name) => ({ name })),
		);
}

export async function untilIdle(ctx: ExtensionCommandContext): Promise<void> {
	while (!ctx.isIdle()) await ctx.waitForIdle();
}

export function requireModel({ model, modelRegistry }: ExtensionContext): void {
	if (!model || !modelRegistry.hasConfiguredAuth(model))
		throw new Error("Pi has no model to use. See /login and /model.");
}

/** Sends a prompt for the user. Headless, Pi would exit when the command returns, so this waits for the run. */
export async function startRun(pi: ExtensionAPI, ctx: ExtensionCommandContext, text: string): Promise<void> {
	requireModel(ctx);
	const send = (): void => pi.sendUserMessage(text, { deliverAs: "steer" });
	if (ctx.hasUI) return send();
	const { promise, resolve, reject } = Promise.withResolvers<unknown>();
	// Pi does not tell the sender if the prompt fails, or another extension takes it.
	const timer = setTimeout(reject, MAX_START_SECONDS * 1000, new Error("The prompt did not start a run."));
	const unsubscribe = pi.on("agent_start", (event) => resolve(event));
	send();
	await promise.finally(() => clearTimeout(timer));
	unsubscribe();
	await untilIdle(ctx);
}
