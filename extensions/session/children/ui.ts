import type { ExtensionUIContext, ExtensionUIDialogOptions } from "@earendil-works/pi-coding-agent";
import { inert, notify } from "../output.ts";
import type { Anchor } from "./anchor.ts";

export interface ChildFace {
	/** Stands before whatever the child shows the user. */
	label: string;
	/** Whether its questions reach the user. If not, each is dismissed at once. */
	attended: boolean;
	signal: AbortSignal;
	onError(message: string): void;
}

/** A child's questions and warnings go to the user under its label. Its footer, widgets and editor go nowhere. */
export function childUi(
	silent: ExtensionUIContext,
	anchor: Anchor,
	{ label, attended, signal, onError }: ChildFace,
): ExtensionUIContext {
	const titled = (title: string): string => `${inert(label)}: ${title}`;
	const bound = (options?: ExtensionUIDialogOptions): ExtensionUIDialogOptions => ({
		...options,
		signal: AbortSignal.any([signal, options?.signal ?? signal]),
	});
	const ui = async (): Promise<ExtensionUIContext> =>
		attended
			? anchor.live(signal).then(
					({ ctx }) => ctx.ui,
					() => silent,
				)
			: silent;
	return {
		...silent,
		select: async (title, choices, options) => (await ui()).select(titled(title), choices, bound(options)),
		confirm: async (title, message, options) => (await ui()).confirm(titled(title), message, bound(options)),
		input: async (title, placeholder, options) => (await ui()).input(titled(title), placeholder, bound(options)),
		editor: async (title, prefill) => (await ui()).editor(titled(title), prefill),
		notify(message, level = "info") {
			if (level === "error") onError(message);
			if (level !== "info") anchor.use(({ ctx }) => notify(ctx, `${label}: ${message}`, level));
		},
	};
}
