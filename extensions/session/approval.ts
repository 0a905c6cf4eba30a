import type { ExtensionContext, ExtensionUIDialogOptions } from "@earendil-works/pi-coding-agent";
import { inertCode, notify } from "./output.ts";

/** Asks whether `subject` may go ahead. No is the first choice, and the answer where nobody can be asked. */
export async function approves(
	ctx: ExtensionContext,
	question: string,
	subject: string,
	options: ExtensionUIDialogOptions,
): Promise<boolean> {
	if (!ctx.hasUI) return false;
	// The dialog cannot scroll, and the transcript can.
	const fits = ctx.mode !== "tui" || (subject.length < 600 && subject.split("\n").length < 11);
	if (!fits) notify(ctx, subject, "info");
	const title = inertCode(`${question}\n\n${fits ? subject : "It is long, and stands above."}`);
	return (await ctx.ui.select(title, ["No", "Yes"], { ...options, blockedKind: "permission" })) === "Yes";
}
