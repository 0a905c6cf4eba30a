import { Writable } from "node:stream";
import type { ExtensionContext, ThemeColor } from "@earendil-works/pi-coding-agent";
import { replaceControlCharacters } from "@earendil-works/pi-tui";
import { errorMessage, withoutCredentials } from "../config/diagnostic.ts";

/** Text from files may hold escape sequences, which a terminal would obey. Line breaks stay. */
export function inert(text: string): string {
	return text.split("\n").map(replaceControlCharacters).join("\n");
}

/** The same for code and output, whose tabs are indentation. */
export function inertCode(text: string): string {
	return inert(text.replaceAll("\t", "   "));
}

/** Whether the session has the process's streams to itself. A child that no user attends has no UI, and does not. */
function isHeadless({ mode }: ExtensionContext): boolean {
	return mode === "print" || mode === "json";
}

/** Returns what sets a note after Po's line in the footer. */
export function footerNote(
	ctx: ExtensionContext,
	key: string,
	color: ThemeColor = "accent",
): (text: string | undefined) => void {
	let shown: string | undefined;
	return (text) => {
		if (text !== shown)
			ctx.ui.setStatus(key, text && ctx.mode === "tui" ? ctx.ui.theme.fg(color, `· ${text}`) : text);
		shown = text;
	};
}

/** Shows a command's result, which must be inert. Headless it goes to standard output. */
export async function show(ctx: ExtensionContext, text: string): Promise<void> {
	if (ctx.hasUI) return ctx.ui.notify(text, "info");
	// JSON mode keeps standard output for events.
	if (ctx.mode === "json") console.error(text);
	else await writeOut(`${text}\n`);
}

/** Writes to the real standard output: headless, Pi redirects `process.stdout.write` to standard error. */
export function writeOut(data: string | Buffer): Promise<void> {
	return new Promise((resolve) => {
		// A reader that has left, as `head` does, wants no more.
		Writable.prototype.write.call(process.stdout, data, "utf8", (error) => (error ? process.exit(1) : resolve()));
	});
}

/** Says what happened without claiming standard output, which in print mode is the model's. */
export function notify(ctx: ExtensionContext, text: string, level: "info" | "warning" | "error" = "warning"): void {
	if (!isHeadless(ctx)) ctx.ui.notify(inert(text), level);
	else console.error(`po: ${inert(text)}`);
}

/** Reports an error. Headless, nobody can react before the next prompt goes out, so Pi exits. */
export function fail(ctx: ExtensionContext, error: unknown): void {
	notify(ctx, errorMessage(error), "error");
	if (isHeadless(ctx)) process.exit(1);
}

/** Shows `label` while `work` runs: in the footer, or with no UI on standard error. */
export async function withProgress<T>(
	ctx: ExtensionContext | undefined,
	label: string,
	work: () => Promise<T>,
): Promise<T> {
	const text = `${inert(withoutCredentials(label))}…`;
	if (ctx && !isHeadless(ctx)) ctx.ui.setStatus("po-progress", text);
	else console.error(`po: ${text}`);
	try {
		return await work();
	} finally {
		if (ctx?.hasUI) ctx.ui.setStatus("po-progress", undefined);
	}
}
