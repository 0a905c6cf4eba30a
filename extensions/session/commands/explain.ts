import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../../config/diagnostic.ts";
import { explain } from "../../selection/explanation.ts";
import { formatExplanation } from "../explanation-text.ts";
import { createMeter } from "../meter.ts";
import { allDiagnostics } from "../notices.ts";
import { fail, show } from "../output.ts";
import type { Session } from "../session.ts";

export async function showExplanation(session: Session, ctx: ExtensionContext, json: boolean): Promise<void> {
	if (session.error || !session.sources) throw new Error(errorMessage(session.error));
	const loadout = session.refreshed();
	const explanation = explain(session.sources, loadout, createMeter(session, ctx), allDiagnostics(session));
	const theme = ctx.mode === "tui" || (!ctx.hasUI && process.stdout.hasColors?.()) ? ctx.ui.theme : undefined;
	await show(ctx, json ? JSON.stringify(explanation, null, 2) : formatExplanation(explanation, ctx.cwd, theme));
}

/** Ends Pi inside `session_start`, which is before its MCP client starts a server. */
export async function explainAndExit(session: Session, ctx: ExtensionContext): Promise<never> {
	const headless = { ...ctx, hasUI: false, mode: "print" } as const;
	await showExplanation(session, headless, session.args.unknownFlags.has("json")).catch((error) =>
		fail(headless, error),
	);
	process.exit(0);
}
