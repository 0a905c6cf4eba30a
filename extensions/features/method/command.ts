import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../../config/diagnostic.ts";
import { requireModel, startRun } from "../../session/commands/command.ts";
import { inert, notify, show } from "../../session/output.ts";
import type { Session } from "../../session/session.ts";
import { hubIfOn } from "./hub.ts";
import { setup } from "./setup.ts";

export async function methodCommand(session: Session, argument: string, ctx: ExtensionCommandContext): Promise<void> {
	const { minorModes, pi } = session;
	const word = argument.toLowerCase();
	if (word === "status") return show(ctx, inert(status(session, ctx)));
	if (/^setup(?:\s|$)/.test(word))
		return setup(session, ctx, argument.slice("setup".length).trim(), status(session, ctx));
	const task = ["", "on", "off"].includes(word) ? undefined : argument;
	if (task && !ctx.isIdle()) throw new Error("A run is going. Give /method the task when it has ended.");
	if (task) requireModel(ctx);
	await minorModes.switch(ctx, "method", word !== "off", "user");
	if (task) return startRun(pi, ctx, task);
	notify(ctx, `The method is ${word === "off" ? "off" : "on"}${ctx.isIdle() ? "" : " from the next run"}.`, "info");
}

function status(session: Session, { sessionManager }: ExtensionCommandContext): string {
	const kept = sessionManager.getSessionFile() ? "saved with the session" : "kept in memory only";
	const state = `The method is ${session.minorModes.isOn("method") ? "on" : "off"}, ${kept}.`;
	try {
		const { name, path } = hubIfOn(session);
		return `${state}\nIts hub is the skill ${name}: ${path}`;
	} catch (error) {
		return `${state}\n${errorMessage(error)}`;
	}
}
