import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { featureModules } from "./features/index.ts";
import { endWorkWithSession } from "./session/background.ts";
import { registerPoCommand } from "./session/commands/po.ts";
import { registerSwitchCommands } from "./session/commands/switch.ts";
import { guardWrites } from "./session/files/pasted.ts";
import { takeHandoff } from "./session/handoff.ts";
import { readArgs, registerFlags } from "./session/launch.ts";
import { followLifecycle } from "./session/lifecycle.ts";
import { hostMcpClient, shouldHostMcp } from "./session/mcp-client.ts";
import { showInFooter } from "./session/notices.ts";
import { labelReplies } from "./session/persona-label.ts";
import { scopePrompt } from "./session/prompt.ts";
import { Session } from "./session/session.ts";
import { carryEnvironment } from "./session/shell.ts";
import { serveSkills } from "./session/skills.ts";

export async function main(pi: ExtensionAPI): Promise<void> {
	if (!isFirstCopy(pi)) return;
	const args = readArgs();
	if (args.unknownFlags.has("explain") && process.stdin.isTTY && !args.print) {
		(await import("./session/relaunch.ts")).relaunchWithoutTerminal();
	}
	const handoff = takeHandoff();
	const session = new Session(pi, args, featureModules, shouldHostMcp(args, handoff), handoff);

	registerFlags(pi, args);
	followLifecycle(session, handoff);
	endWorkWithSession(pi);
	scopePrompt(session);
	serveSkills(session);
	carryEnvironment(session);
	guardWrites(session);
	labelReplies(session);
	showInFooter(session);
	registerSwitchCommands(session);
	registerPoCommand(session);
	// Last, so that the client starts with the selected servers already registered.
	if (session.servers.hosted && !args.unknownFlags.has("explain")) await hostMcpClient(pi);
}

/** `po` brings its own copy of the pack, and Pi may have another installed. Two would clash on every flag. */
function isFirstCopy(pi: ExtensionAPI): boolean {
	const roll = { answered: false };
	pi.events.emit("po:roll-call", roll);
	pi.events.on("po:roll-call", (call) => Object.assign(call as object, { answered: true }));
	return !roll.answered;
}
