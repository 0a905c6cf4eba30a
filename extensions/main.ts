import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { featureModules } from "./features/index.ts";
import { keepArtifacts } from "./session/artifacts.ts";
import { endWorkWithSession } from "./session/background.ts";
import { registerPoCommand } from "./session/commands/po.ts";
import { registerSwitchCommands } from "./session/commands/switch.ts";
import { restateAfterCompaction } from "./session/compaction.ts";
import { offerFastMode } from "./session/fast.ts";
import { guardWrites } from "./session/files/pasted.ts";
import { takeHandoff } from "./session/handoff.ts";
import { raiseHookEvents } from "./session/hooks/session-events.ts";
import { exitsAtStart, readArgs, registerFlags } from "./session/launch.ts";
import { followLifecycle } from "./session/lifecycle.ts";
import { hostMcpClient } from "./session/mcp-client.ts";
import { showInFooter } from "./session/notices.ts";
import type { Importer } from "./session/packages/packages.ts";
import { preloadPackages } from "./session/packages/preload.ts";
import { labelReplies } from "./session/persona-label.ts";
import { serveCommands } from "./session/plugin-commands.ts";
import { scopePrompt } from "./session/prompt.ts";
import { serveApi } from "./session/serve-api.ts";
import { Session } from "./session/session.ts";
import { carryEnvironment } from "./session/shell.ts";
import { serveSkills } from "./session/skills.ts";

export async function main(pi: ExtensionAPI, importer: Importer): Promise<void> {
	if (!isFirstCopy(pi)) return;
	const args = readArgs();
	if (exitsAtStart(args) && process.stdin.isTTY && !args.print) {
		(await import("./session/relaunch.ts")).relaunchWithoutTerminal();
	}
	const handoff = takeHandoff();
	const session = new Session(pi, args, featureModules, importer, handoff);

	registerFlags(pi, args);
	followLifecycle(session, handoff);
	endWorkWithSession(pi);
	scopePrompt(session);
	// Before the hooks, so that they see the real path.
	keepArtifacts(session);
	raiseHookEvents(session, handoff);
	restateAfterCompaction(session);
	offerFastMode(session);
	serveSkills(session);
	serveCommands(session);
	carryEnvironment(session);
	guardWrites(session);
	labelReplies(session);
	showInFooter(session);
	registerSwitchCommands(session);
	registerPoCommand(session);
	serveApi(session);
	await preloadPackages(session, handoff);
	// Last, so that the client starts with the selected servers already registered.
	if (session.servers.hosted && !exitsAtStart(args)) await hostMcpClient(pi);
}

/** `po` brings its own copy of the pack, and Pi may have another installed. Two would clash on every flag. */
function isFirstCopy(pi: ExtensionAPI): boolean {
	const roll = { answered: false };
	pi.events.emit("po:roll-call", roll);
	pi.events.on("po:roll-call", (call) => Object.assign(call as object, { answered: true }));
	return !roll.answered;
}
