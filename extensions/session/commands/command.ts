import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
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
