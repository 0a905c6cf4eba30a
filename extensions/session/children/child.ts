import {
	type AgentSession,
	type AgentSessionEvent,
	createAgentSession,
	type ExtensionContext,
	getAgentDir,
	type ModelRuntime,
	parseArgs,
	type SessionManager,
	SettingsManager,
	type UsageRecord,
} from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../../config/diagnostic.ts";
import { selectPackages } from "../../selection/features.ts";
import { layersOf, packageUses } from "../../selection/mode.ts";
import { artifactsFolder } from "../artifacts.ts";
import { unlessStuck } from "../deadline.ts";
import type { Args } from "../launch.ts";
import { textOf } from "../messages.ts";
import { type ModelChoice, modelName } from "../models.ts";
import type { Session } from "../session.ts";
import type { AnyTool } from "../tools.ts";
import type { Anchor } from "./anchor.ts";
import type { Brief } from "./brief.ts";
import { narrow, type ToolLimits, turnedOff } from "./tool-limits.ts";
import { childUi } from "./ui.ts";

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

export interface Outcome {
	/** The last thing that it said, also if it failed. */
	output: string;
	error?: string;
}

const ABORT_GRACE_MS = 2000;
const SHUTDOWN_MS = 10_000;

/** A Pi session in this process, with a selection of its own. Subagents, workflow steps and events all run in one. */
export class Child {
	readonly session: Session;
	private readonly agent: AgentSession;
	private readonly spec: ChildSpec;
	private readonly fallbacks: ModelChoice[];
	private lastError: string | undefined;
	private readonly interrupt = (): void => void this.agent.abort();

	private constructor(agent: AgentSession, session: Session, spec: ChildSpec) {
		this.session = session;
		this.agent = agent;
		this.spec = spec;
		this.fallbacks = spec.models.slice(1);
		spec.signal.addEventListener("abort", this.interrupt);
	}

	/** Starts a child, gives it to `work`, and ends it with its servers and processes. */
	static async run<T>(anchor: Anchor, spec: ChildSpec, work: (child: Child) => Promise<T>): Promise<T> {
		const { agent, session } = await createChild(anchor, spec);
		const child = new Child(agent, session, spec);
		try {
			return await unlessStuck(
				child.bind(anchor).then(() => work(child)),
				spec.signal,
				ABORT_GRACE_MS,
			);
		} finally {
			spec.signal.removeEventListener("abort", child.interrupt);
			const shutdown = agent.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });
			await unlessStuck(shutdown, AbortSignal.abort(), SHUTDOWN_MS).catch(() => {});
			agent.dispose();
		}
	}

	get ctx(): ExtensionContext {
		return this.agent.extensionRunner.createContext();
	}

	get model(): string {
		return this.agent.model ? modelName(this.agent.model) : "";
	}

	async prompt(text: string): Promise<Outcome> {
		const { agent, spec } = this;
		let output = "";
		let failure: string | undefined = "It sent no request.";
		let isProviders = false as boolean;
		const unsubscribe = agent.subscribe((event) => {
			// An abort that came while the prompt was being prepared found nothing to end.
			if (event.type === "agent_start" && spec.signal.aborted) this.interrupt();
			if (event.type === "turn_start") spec.onTurn?.();
			if (event.type !== "message_end" || event.message.role !== "assistant") return;
			const { content, stopReason, errorMessage: cause } = event.message;
			output = textOf(content).trim() || output;
			isProviders = stopReason === "error";
			const failures: Record<string, string> = {
				error: `The provider gave an error: ${cause}`,
				length: "Its reply was cut off at the model's limit.",
				aborted: "Its run was aborted.",
			};
			failure = failures[stopReason];
		});
		try {
			spec.signal.throwIfAborted();
			this.lastError = undefined;
			// Any other leading slash is text, and must not run a command.
			await agent.prompt(text, { expandPromptTemplates: text.startsWith("/skill:"), source: "extension" });
			await agent.waitForIdle();
			spec.signal.throwIfAborted();
		} catch (error) {
			failure = errorMessage(error);
		} finally {
			unsubscribe();
		}
		const next = isProviders && !spec.signal.aborted ? this.fallbacks.shift() : undefined;
		if (!next) return { output, error: failure && (output ? failure : (this.lastError ?? failure)) };
		await agent.setModel(next.model);
		if (next.thinking) agent.setThinkingLevel(next.thinking);
		const retried = await this.prompt("Go on with the task.");
		return { ...retried, output: retried.output || output };
	}

	private async bind(anchor: Anchor): Promise<void> {
		const { agent, session, spec } = this;
		const runner = agent.extensionRunner;
		const onError = (message: string): void => {
			this.lastError = message;
		};
		const uiContext = childUi(runner.getUIContext(), anchor, { ...spec, onError });
		// With no UI context Pi and Po would write to the parent's terminal, or exit. This says whether anyone can answer.
		runner.hasUI = () => spec.attended;
		agent.subscribe((event) => {
			const record = usageOf(event, agent);
			if (!record) return;
			spec.onUsage?.(record.usage);
			if (spec.detached) return;
			anchor.use((parent) => {
				parent.session.pi.appendUsage({ ...record, kind: "subagent", note: spec.label });
				parent.session.events.emit("childUsage", record.usage);
			});
		});
		if (!spec.detached)
			session.events.on("fileChange", (change) =>
				anchor.use(({ session: parent, ctx }) => parent.events.emit("fileChange", { ...change, ctx })),
			);
		await agent.bindExtensions({
			uiContext,
			mode: "rpc",
			onError: ({ extensionPath, error }) => uiContext.notify(`${extensionPath}: ${error}`, "warning"),
		});
		if (session.error) throw session.error;
	}
}

async function createChild(anchor: Anchor, spec: ChildSpec): Promise<{ agent: AgentSession; session: Session }> {
	const { session: parent, ctx } = await anchor.live(spec.signal);
	const { folder, trusted } = spec.home ?? { folder: ctx.cwd, trusted: parent.trust.forPi(ctx, spec.sources.config) };
	const [{ model, thinking } = {}] = spec.models;
	const { tools, excludeTools = [] } = spec.limits ?? {};
	// What the launch gave its own conversation is not for work that only happens to run in its process.
	const { extensions, offline, noMcp, unknownFlags } = parent.args;
	const launched = spec.detached ? { ...parseArgs([]), extensions, offline, noMcp, unknownFlags } : parent.args;
	const args: Args = {
		...launched,
		...narrow(launched, {
			tools,
			excludeTools: [...excludeTools, ...(tools ? turnedOff(launched, parent.pi.getSettings().defaultTools) : [])],
		}),
		inspecting: spec.inspecting,
		messages: [],
		model: model && modelName(model),
		projectTrustOverride: spec.sources.config.trusted,
	};
	const followed = spec.subagent ? ["plan", "fast"] : spec.detached ? [] : ["fast"];
	const startedInPlan = spec.subagent !== undefined && (spec.subagent.isPlanned || parent.minorModes.isOn("plan"));
	const brief: Brief = {
		minorModes: [],
		env: {},
		...spec,
		home: folder,
		hostMcp:
			!args.noMcp && (parent.servers.client() === "pi" || (Boolean(parent.args.noExtensions) && !args.noExtensions)),
		inherits: (mode) =>
			(mode === "plan" && startedInPlan) || (followed.includes(mode) && anchor.session.minorModes.isOn(mode)),
		artifacts: spec.detached ? undefined : artifactsFolder(parent, ctx),
		depth: (parent.child?.depth ?? 0) + 1,
	};
	// The field is private, and nothing public gives the providers that extensions have registered.
	const modelRuntime = (ctx.modelRegistry as unknown as { runtime: ModelRuntime }).runtime;
	const settingsManager = SettingsManager.create(folder, getAgentDir(), { projectTrusted: trusted });
	let session: Session | undefined;
	const { modes } = spec.sources.config;
	const resourceLoader = await parent.launch.resources.load({
		cwd: folder,
		settingsManager,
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
	const { session: agent } = await createAgentSession({
		sessionManager: spec.transcript,
		settingsManager,
		resourceLoader,
		modelRuntime,
		model,
		thinkingLevel: thinking,
		tools:
			args.tools?.every((name) => /^[+-]/.test(name)) && args.tools.length > 0
				? args.tools
				: args.tools?.concat(spec.ownTools?.map(({ name }) => name) ?? []),
		excludeTools: args.excludeTools,
		noTools: args.noTools ? "all" : args.noBuiltinTools ? "builtin" : undefined,
		customTools: spec.ownTools,
	});
	return { agent, session: session as Session };
}

/** A reply's usage, or that of a summary or a child of the child's own. */
function usageOf(event: AgentSessionEvent, { model }: AgentSession): Omit<UsageRecord, "kind"> | undefined {
	const own = { provider: model?.provider ?? "", model: model?.id ?? "" };
	const source =
		event.type === "message_end"
			? event.message
			: event.type === "entry_appended"
				? event.entry
				: event.type === "compaction_end" && event.result;
	if (!source || !("usage" in source) || !source.usage) return undefined;
	return { ...("provider" in source ? { provider: source.provider, model: source.model } : own), usage: source.usage };
}
