import { type ExtensionContext, getMarkdownTheme, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Markdown } from "@earendil-works/pi-tui";
import { Type } from "typebox";
import { attempt } from "../../config/diagnostic.ts";
import { readPrompt } from "../../config/pack.ts";
import { completeWords, reportingErrors, startRun, untilIdle } from "../../session/commands/command.ts";
import { compactionEntries } from "../../session/compaction.ts";
import { EntryKind } from "../../session/entries.ts";
import type { Feature } from "../../session/features.ts";
import { findModel, modelName, type Thinking } from "../../session/models.ts";
import { inertCode, notify } from "../../session/output.ts";
import type { Session } from "../../session/session.ts";
import { textResult } from "../../session/tools.ts";
import { guardCall, toolsForPlanning } from "./guard.ts";

/** What to go back to after planning, if the configuration changed it. */
const beforePlanEntry = new EntryKind<{ model?: string; thinking?: Thinking }>("po-before-plan", 1);
const planEntry = new EntryKind<{ path: string; approved: boolean }>("po-plan", 1);
const parameters = Type.Object({ plan: Type.String({ description: "Markdown, starting with a title" }) });

export default function plan(session: Session): Feature {
	const { pi, minorModes } = session;
	pi.on("tool_call", (call, ctx) => (minorModes.isOn("plan") ? guardCall(session, ctx, call) : undefined));
	if (session.child) {
		pi.on("before_agent_start", ({ systemPromptOptions }) => {
			if (!minorModes.isOn("plan")) return;
			systemPromptOptions.sections["plan-mode"] = readPrompt("plan-child");
			pi.setActiveTools(pi.getActiveTools().filter((name) => toolsForPlanning(session).includes(name)));
		});
		return {};
	}

	const submit: ToolDefinition<typeof parameters, undefined> = {
		name: "plan_submit",
		label: "plan",
		description: "Save the complete plan and have the user review it.",
		parameters,
		exposure: "model-only",
		executionMode: "sequential",
		annotations: { readOnlyHint: true },
		// The tools stay active, so there is nothing to put back, and one that connects later is hidden too.
		prepareLoadout({ declared }) {
			const allowed = [...toolsForPlanning(session), "plan_submit"];
			return { hiddenDeclarations: declared.map(({ name }) => name).filter((name) => !allowed.includes(name)) };
		},
		renderCall: ({ plan: text = "" }) => new Markdown(inertCode(text), 0, 0, getMarkdownTheme()),
		async execute(_id, input, signal, _onUpdate, ctx) {
			if (!input.plan.trim()) throw new Error("The plan is empty.");
			const { review, savePlan } = await import("./review.ts");
			const path = savePlan(session, ctx, input.plan);
			const verdict = await review(session, ctx, path, signal);
			planEntry.append(pi, { path, approved: verdict.kind === "approved" });
			if (!ctx.hasUI) notify(ctx, `The plan is in ${path}.`);
			if (verdict.kind === "unreviewed")
				return textResult(`The plan is saved in ${path}, and not approved. Plan mode stays on. End your turn.`);
			const edits = verdict.plan === input.plan.trim() ? "" : `\n\nThe user edited the plan to:\n\n${verdict.plan}`;
			if (verdict.kind === "returned")
				return textResult(`Revise the plan and submit it again. The user's notes:\n\n${verdict.notes}${edits}`);
			await minorModes.switch(ctx, "plan", false, "user");
			const approval = `The user approved the plan in ${path}. Plan mode is off: carry out the plan.`;
			if (verdict.fresh) startAfresh(`${approval}\n\n${verdict.plan}`);
			carryOut();
			return { ...textResult(approval + edits), terminate: true };
		},
	};

	/** Only a new run gets a system prompt without the plan mode's section. If this run goes on after all, it will do. */
	const carryOut = (): void => {
		const cancel = (): void => {
			for (const unsubscribe of subscriptions) unsubscribe();
		};
		const subscriptions = [
			pi.on("turn_start", cancel),
			pi.on("agent_settled", ({ aborted }) => {
				cancel();
				if (!aborted)
					pi.sendMessage(
						{ customType: "po-plan", content: "Carry out the approved plan.", display: true },
						{ triggerTurn: true },
					);
			}),
		];
	};

	const startAfresh = (summary: string): void => {
		const unsubscribe = pi.on("turn_end", async (event, ctx) => {
			unsubscribe();
			return { entries: [...event.entries, ...(await compactionEntries(session, ctx, summary, null))] };
		});
	};

	const use = async (
		ctx: ExtensionContext,
		model: string | undefined,
		thinking: Thinking | undefined,
	): Promise<void> => {
		if (model && !(await pi.setModel(findModel(ctx, model, "Plan mode"))))
			throw new Error(`Plan mode: Pi has no login or key for ${model}.`);
		if (thinking) pi.setThinkingLevel(thinking);
	};

	minorModes.register({
		name: "plan",
		description: "Explore read-only, then have the user approve a plan",
		isFeature: true,
		prompt: () => readPrompt("plan"),
		definitions: [submit],
		async prepare(on, ctx, by) {
			if (on) {
				const { model, thinking } = session.sources?.config.settings.modes?.planning?.main ?? {};
				const before = {
					model: model && ctx.model && modelName(ctx.model),
					thinking: (model ?? thinking) ? pi.getThinkingLevel() : undefined,
				};
				await use(ctx, model, thinking);
				return beforePlanEntry.append(pi, before);
			}
			if (by === "model") throw new Error("Only the user ends plan mode. Submit your plan with plan_submit.");
			const before = beforePlanEntry.latest(ctx);
			// A model that has gone must not keep the user in plan mode.
			await use(ctx, before?.model, before?.thinking).catch((error) => notify(ctx, error.message));
		},
	});

	session.events.on("restate", (ctx, lines) => {
		const latest = attempt([], "", () => planEntry.latest(ctx));
		if (minorModes.isOn("plan")) lines.push(`Plan mode is on. ${readPrompt("plan")}`);
		if (latest)
			lines.push(
				`The latest plan, ${latest.approved ? "which the user approved" : "not approved"}, is in ${latest.path}.`,
			);
	});

	pi.registerCommand("plan", {
		description: "Plan before changing anything: a task, or off",
		getArgumentCompletions: completeWords(["off"]),
		handler: reportingErrors(async (argument, ctx) => {
			if (/^status$/i.test(argument))
				return notify(ctx, `Plan mode is ${minorModes.isOn("plan") ? "on" : "off"}.`, "info");
			const on = argument.toLowerCase() !== "off";
			// The restriction binds a running turn at once.
			if (!on) await untilIdle(ctx);
			await minorModes.switch(ctx, "plan", on, "user");
			if (ctx.hasUI)
				notify(
					ctx,
					(on ? "Plan mode is on. /plan off ends it." : "Plan mode is off.") + minorModes.cacheNote(ctx, "plan"),
					"info",
				);
			if (on && argument && argument.toLowerCase() !== "on") await startRun(pi, ctx, argument);
		}),
	});
	return {};
}
