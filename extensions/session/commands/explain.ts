import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../../config/diagnostic.ts";
import { explain } from "../../selection/explanation.ts";
import { formatExplanation } from "../explanation-text.ts";
import { createMeter } from "../meter.ts";
import { allDiagnostics } from "../notices.ts";
import { show } from "../output.ts";
import type { Session } from "../session.ts";

export async function showExplanation(session: Session, ctx: ExtensionContext, json: boolean): Promise<void> {
	if (session.error || !session.sources) throw new Error(errorMessage(session.error));
	const loadout = session.refreshed();
	const explanation = explain(session.sources, loadout, createMeter(session, ctx), allDiagnostics(session));
	const theme = ctx.mode === "tui" || (!ctx.hasUI && process.stdout.hasColors?.()) ? ctx.ui.theme : undefined;
	await show(ctx, json ? JSON.stringify(explanation, null, 2) : formatExplanation(explanation, ctx.cwd, theme));
}
