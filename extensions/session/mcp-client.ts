import { readdirSync } from "node:fs";
import { createMcpExtension, type ExtensionAPI, getAgentDir, SettingsManager } from "@earendil-works/pi-coding-agent";
import { isFolder } from "../catalog/disk.ts";
import { readPiServers } from "../catalog/pi-servers.ts";
import { findPlaces } from "../config/places.ts";
import type { Handoff } from "./handoff.ts";
import { type Args, environmentChoice, hasSelectionFlag, launcherCall, resumes } from "./launch.ts";

/** The entry in Pi's `extensions` setting that turns off the built-in client. */
export const BUILTIN_OFF = "-builtin:mcp";

export function personalPiSettings(): SettingsManager {
	return SettingsManager.create(process.cwd(), getAgentDir(), { projectTrusted: false });
}

export function hasConfigFiles(cwd: string): boolean {
	const { personal, local } = findPlaces(cwd);
	return holdsConfig(personal) || (local !== undefined && holdsConfig(local));
}

export function holdsConfig(folder: string): boolean {
	return isFolder(folder) && readdirSync(folder).some((name) => /\.ya?ml$/.test(name));
}

/**
 * Pi's built-in client starts every server in Pi's own files, so to scope those Po has to run the client itself.
 * That makes Pi print a warning, so Po does it only if this launch could leave one of them out. It must decide
 * before it knows the session, and thus assumes that a resumed one could.
 */
export function shouldHostMcp(args: Args, handoff: Handoff | undefined): boolean {
	if (args.noMcp || args.noExtensions) return false;
	if (handoff?.hostMcp) return true;
	const cwd = process.cwd();
	const configured = hasConfigFiles(cwd);
	const isStored = handoff?.reason === "resume" || resumes(args);
	const selects = hasSelectionFlag(args) || Object.keys(environmentChoice(process.env)).length > 0;
	const isLaunched = launcherCall(args) !== undefined;
	if (!configured && !isStored && !selects && !isLaunched) return false;
	const { extensions = [], packages = [] } = personalPiSettings().getGlobalSettings();
	// The adapter replaces Pi's client and reads the same file. A second client would start each server twice.
	if (JSON.stringify(packages).includes("pi-mcp-adapter")) return false;
	// Without personal files, the setting is not Po's doing: the user wants no MCP.
	if (extensions.includes(BUILTIN_OFF)) return holdsConfig(findPlaces(cwd).personal);
	return isLaunched || readPiServers(cwd, true).items.length > 0;
}

/** Runs Pi's own client with no servers of its own, so that it connects only what is registered. */
export async function hostMcpClient(pi: ExtensionAPI): Promise<void> {
	// The client lists a server itself unless codemode has a section. Hosted, it runs before codemode writes one.
	pi.on("before_agent_start", ({ systemPromptOptions }) => {
		if (pi.getActiveTools().includes("codemode")) systemPromptOptions.sections.codemode ??= "";
	});
	await createMcpExtension({
		loadConfig: (ctx) => {
			const { autoEnableCodemode } = readPiServers(ctx.cwd, ctx.isProjectTrusted());
			return { servers: [], errors: [], autoEnableCodemode };
		},
	})(pi);
}
