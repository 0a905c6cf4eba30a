import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { featureModules } from "./features/index.ts";
import { keepArtifacts } from "./session/artifacts.ts";
import { endWorkWithSession } from "./session/background.ts";
import { ChildResources } from "./session/children/resources.ts";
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
import { type Launch, Session } from "./session/session.ts";
import { carryEnvironment } from "./session/shell.ts";
import { serveSkills } from "./session/skills.ts";

export async function main(pi: ExtensionAPI, importer: Importer): Promise<void> {
	const args = readArgs();
	if (exitsAtStart(args) && process.stdin.isTTY && !args.print) {
		(await import("./session/relaunch.ts")).relaunchWithoutTerminal();
	}
	await start(pi, {
		args,
		modules: featureModules,
		importer,
		handoff: takeHandoff(),
		resources: new ChildResources(),
		start,
	});
}

/** Sets Po up in the user's session or in a child. */
async function start(pi: ExtensionAPI, launch: Launch): Promise<Session> {
	const { args, handoff, child } = launch;
	const session = new Session(pi, launch);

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
	if (!child) serveCommands(session);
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
	return session;
}
