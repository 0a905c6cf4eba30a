import {
	type AgentSession,
	createAgentSession,
	type ExtensionContext,
	type ModelRuntime,
	parseArgs,
	type SessionManager,
	type UsageRecord,
} from "@earendil-works/pi-coding-agent";
import { selectPackages } from "../../selection/features.ts";
import { layersOf, packageUses } from "../../selection/mode.ts";
import { artifactsFolder } from "../artifacts.ts";
import type { Args } from "../launch.ts";
import { type ModelChoice, modelName } from "../models.ts";
import type { Session } from "../session.ts";
import type { AnyTool } from "../tools.ts";
import type { Anchor } from "./anchor.ts";
import type { Brief } from "./brief.ts";
import { allowlist, narrow, type ToolLimits, turnedOff } from "./tool-limits.ts";

export interface ChildSpec
	extends Pick<Brief, "sources" | "choice" | "instructions" | "signal">,
		Partial<Pick<Brief, "minorModes" | "env" | "subagent" | "subagents">> {
	label: string;
	/** Its working folder is the child's. */
	transcript: SessionManager;
	/** Whose extensions and settings apply, and whether Pi may trust that folder. The default is the parent's. */
	home?: { folder: string; trusted: boolean };
	/** After a provider's error, the next one takes over. */
	models: ModelChoice[];
	limits?: ToolLimits;
	ownTools?: AnyTool[];
	attended: boolean;
	/** Whether it belongs to no conversation, so that the parent's minor modes, costs and edits are not its own. */
	detached?: boolean;
	/** It is only measured, so no server or hook starts. */
	inspecting?: boolean;
	onTurn?(): void;
	onUsage?(usage: UsageRecord["usage"]): void;
}

/** Builds a child's Pi session with Po in it, from the parent as it is now. Nothing has started yet. */
export async function createChild(anchor: Anchor, spec: ChildSpec): Promise<{ agent: AgentSession; session: Session }> {
	const { session: parent, ctx } = await anchor.live(spec.signal);
	const { folder, trusted } = spec.home ?? { folder: ctx.cwd, trusted: parent.trust.forPi(ctx, spec.sources.config) };
	const args = argsFor(parent, spec);
	const brief = briefFor(anchor, ctx, spec, folder, args);
	let session: Session | undefined;
	const { modes } = spec.sources.config;
	const resources = await parent.launch.resources.load({
		cwd: folder,
		trusted,
		args,
		signal: spec.signal,
		hasPackages: selectPackages(packageUses(modes, layersOf(modes, spec.choice.majorMode))).length > 0,
		async po(pi, importer = parent.launch.importer) {
			session = await parent.launch.start(pi, {
				...parent.launch,
				args,
				importer,
				child: brief,
				handoff: undefined,
			});
		},
	});
	const [{ model, thinking } = {}] = spec.models;
	const { session: agent } = await createAgentSession({
		...resources,
		sessionManager: spec.transcript,
		// The field is private, and nothing public gives the providers that extensions have registered.
		modelRuntime: (ctx.modelRegistry as unknown as { runtime: ModelRuntime }).runtime,
		model,
		thinkingLevel: thinking,
		tools: allowlist(args.tools)?.concat(spec.ownTools?.map(({ name }) => name) ?? []) ?? args.tools,
		excludeTools: args.excludeTools,
		noTools: args.noTools ? "all" : args.noBuiltinTools ? "builtin" : undefined,
		customTools: spec.ownTools,
	});
	return { agent, session: session as Session };
}

/** The command line that the child would have had as a process of its own. */
function argsFor(parent: Session, spec: ChildSpec): Args {
	const { tools, excludeTools = [] } = spec.limits ?? {};
	// What the launch gave its own conversation is not for work that only happens to run in its process.
	const { extensions, offline, noMcp, unknownFlags } = parent.args;
	const launched = spec.detached ? { ...parseArgs([]), extensions, offline, noMcp, unknownFlags } : parent.args;
	const off = tools ? turnedOff(launched, parent.pi.getSettings().defaultTools) : [];
	return {
		...launched,
		...narrow(launched, { tools, excludeTools: [...excludeTools, ...off] }),
		inspecting: spec.inspecting,
		messages: [],
		model: spec.models[0] && modelName(spec.models[0].model),
		projectTrustOverride: spec.sources.config.trusted,
	};
}

function briefFor(anchor: Anchor, ctx: ExtensionContext, spec: ChildSpec, home: string, args: Args): Brief {
	const parent = anchor.session;
	const followed = spec.subagent ? ["plan", "fast"] : spec.detached ? [] : ["fast"];
	const startedInPlan = spec.subagent !== undefined && (spec.subagent.isPlanned || parent.minorModes.isOn("plan"));
	return {
		minorModes: [],
		env: {},
		...spec,
		home,
		hostMcp:
			!args.noMcp && (parent.servers.client() === "pi" || (Boolean(parent.args.noExtensions) && !args.noExtensions)),
		inherits: (mode) =>
			(mode === "plan" && startedInPlan) || (followed.includes(mode) && anchor.session.minorModes.isOn(mode)),
		artifacts: spec.detached ? undefined : artifactsFolder(parent, ctx),
		depth: (parent.child?.depth ?? 0) + 1,
	};
}
