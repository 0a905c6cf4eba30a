import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Hook } from "../../catalog/hooks.ts";
import { type Diagnostic, errorMessage } from "../../config/diagnostic.ts";
import { resolvePath } from "../../config/places.ts";
import { distinct, type Loadout, resolveLoadout } from "../../selection/loadout.ts";
import type { Sources } from "../../selection/selection.ts";
import type { SelectedServer } from "../../selection/servers.ts";
import { counted, formatTokens } from "../explanation-text.ts";
import { hookName } from "../hooks/dispatcher.ts";
import { withMcp } from "../host.ts";
import { describeSelection } from "../notices.ts";
import { withProgress } from "../output.ts";
import { findProgram } from "../programs.ts";
import type { Session } from "../session.ts";
import { type Finding, outcome, showFindings, trustFindings } from "./findings.ts";
import { findNeeds } from "./needs.ts";
import { syncPackage } from "./sync.ts";

export async function doctor(session: Session, ctx: ExtensionCommandContext, words: string[]): Promise<void> {
	let sources: Sources;
	let loadout: Loadout;
	try {
		sources = withMcp(session, ctx, await session.currentSources(ctx));
		loadout = resolveLoadout(sources, { ...sources.config.defaults, ...session.chosen });
	} catch (error) {
		return showFindings(ctx, [{ level: "error", subject: "config", text: errorMessage(error) }]);
	}
	const { packages, plugins, toolboxes, errors } = findNeeds(sources);
	const tell = (level: Finding["level"], diagnostics: Diagnostic[]): Finding[] =>
		distinct(diagnostics).map(({ source, message }) => ({ level, subject: source, text: message }));
	const hooks = new Map(
		[loadout, ...toolboxes].flatMap((toolbox) => toolbox.hooks.map((hook): [string, Hook] => [hook.id, hook])),
	);
	const named = new Set(toolboxes.flatMap((toolbox) => toolbox.plugins.map(({ id }) => id)));
	const programs = new Set(plugins.map(({ remote }) => remote.source.kind));
	const findings: Finding[] = [
		{
			level: "ok",
			subject: "config",
			text: `${describeSelection(loadout.selection)}. The domains name ${counted(named.size, "plugin")}.`,
		},
		...trustFindings(sources.config),
		...tell("error", errors),
		...tell("warning", [...[loadout, ...toolboxes].flatMap(({ diagnostics }) => diagnostics), ...session.problems]),
		...[...hooks.values()].flatMap((hook): Finding[] =>
			hook.obstacle
				? [{ level: "warning", subject: hookName(hook), text: `It does not run: ${hook.obstacle}.` }]
				: [],
		),
		...[...programs].flatMap((program) => missing("remote plugins", program, ctx.cwd) ?? []),
	];
	for (const use of packages)
		findings.push({ subject: `package ${use.name}`, ...(await syncPackage(ctx, use, true)) });
	await session.features
		.load(session, ctx, loadout.features)
		.catch((error) => findings.push({ level: "error", subject: "features", text: errorMessage(error) }));
	for (const { name } of loadout.features) {
		const check = session.features.get(name)?.check?.();
		if (check)
			findings.push(
				await outcome(
					`feature ${name}`,
					check.then(() => "Ready"),
				),
			);
	}
	const starts = words.includes("--mcp");
	const checkServers = (): Promise<Finding[]> =>
		Promise.all(loadout.servers.map((use) => checkServer(ctx, use, starts)));
	findings.push(...(await (starts ? withProgress(ctx, "Starting the servers", checkServers) : checkServers())));
	await showFindings(ctx, findings);
}

async function checkServer(ctx: ExtensionCommandContext, use: SelectedServer, starts: boolean): Promise<Finding> {
	const subject = `server ${use.name}`;
	const absent =
		"command" in use.config && missing(subject, use.config.command, resolvePath(ctx.cwd, use.config.cwd ?? "."));
	if (absent) return absent;
	if (!starts) return { level: "ok", subject, text: "Defined. --mcp tries it." };
	const { probeServer } = await import("../mcp-probe.ts");
	const cost = probeServer(use, ctx.cwd);
	return outcome(
		subject,
		cost.then(({ tools, tokens }) => `${counted(tools, "tool")}, ${formatTokens(tokens)} tokens if declared`),
	);
}

function missing(subject: string, program: string, cwd: string): Finding | undefined {
	// Windows finds programs by their extensions too.
	if (process.platform === "win32" || findProgram(program, cwd)) return undefined;
	return { level: "error", subject, text: `The program ${program} was not found. Install it, or put it on PATH.` };
}
