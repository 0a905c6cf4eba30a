import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { findPlaces } from "../../config/places.ts";
import { BUILTIN_OFF, holdsConfig, personalPiSettings } from "../mcp-client.ts";
import { show } from "../output.ts";

/** The one change that Po makes to Pi's settings, and only with a yes. */
export async function hostMcp(ctx: ExtensionContext): Promise<void> {
	if (!holdsConfig(findPlaces(ctx.cwd).personal))
		throw new Error("Run /po init first. Po stands in for Pi's client only once set up.");
	const settings = personalPiSettings();
	const extensions = settings.getGlobalSettings().extensions ?? [];
	if (extensions.includes(BUILTIN_OFF)) return show(ctx, `Pi's settings already have ${BUILTIN_OFF}.`);
	const question = `Add "${BUILTIN_OFF}" to extensions in Pi's settings.json?`;
	const detail = "Po runs the same client in its place. If you remove Po, turn mcp back on with pi config.";
	if (!(await ctx.ui.confirm(question, detail))) return show(ctx, "Pi's settings are unchanged.");
	settings.setExtensionPaths([...extensions, BUILTIN_OFF]);
	await settings.flush();
	const [failure] = settings.drainErrors();
	if (failure) throw failure.error;
	await show(ctx, `Added ${BUILTIN_OFF} to Pi's settings.`);
}
