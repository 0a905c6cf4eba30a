import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { findPlaces } from "../config/places.ts";
import { reportingErrors } from "./commands/command.ts";
import type { Session } from "./session.ts";
import { quote } from "./shell.ts";

const VARIABLE = /\$(?:PO_ARTIFACTS\b|\{PO_ARTIFACTS\})/;
const FILE_TOOLS = ["read", "write", "edit", "grep", "find", "ls"];

export function artifactsFolder({ child }: Session, { cwd, sessionManager }: ExtensionContext): string {
	return child?.artifacts ?? join(findPlaces(cwd).personal, "artifacts", sessionManager.getSessionId());
}

/** The prompt names the folder by a variable, and so is the same in every session. Calls get the real path here. */
export function keepArtifacts(session: Session): void {
	session.pi.on("tool_call", ({ toolName, input: given }, ctx) => {
		const input = given as Record<string, unknown>;
		const text = toolName === "bash" ? input.command : FILE_TOOLS.includes(toolName) && input.path;
		if (typeof text !== "string" || !VARIABLE.test(text)) return;
		const folder = artifactsFolder(session, ctx);
		mkdirSync(folder, { recursive: true, mode: 0o700 });
		if (toolName === "bash") input.command = `export PO_ARTIFACTS=${quote(folder)}; ${text}`;
		else input.path = text.replace(new RegExp(`^${VARIABLE.source}`), () => folder);
	});
	session.pi.registerCommand("artifacts", {
		description: "Browse the files that the agent has saved for you in this session",
		handler: reportingErrors(async (_argument, ctx) =>
			(await import("./commands/artifacts.ts")).browseArtifacts(session, ctx),
		),
	});
}
