import type { AgentSession, AgentSessionEvent, ExtensionContext, UsageRecord } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../../config/diagnostic.ts";
import { unlessStuck } from "../deadline.ts";
import { textOf } from "../messages.ts";
import { type ModelChoice, modelName } from "../models.ts";
import type { Session } from "../session.ts";
import type { Anchor } from "./anchor.ts";
import { type ChildSpec, createChild } from "./create.ts";
import { childUi } from "./ui.ts";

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
