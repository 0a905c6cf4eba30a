import type { ExtensionContext, ToolCallEvent } from "@earendil-works/pi-coding-agent";
import type { Hook, HookEvent } from "../../catalog/hooks.ts";
import { findPlaces } from "../../config/places.ts";
import { textOf } from "../messages.ts";
import { inert } from "../output.ts";
import type { Session } from "../session.ts";
import { type Answer, type Dispatcher, hookName } from "./dispatcher.ts";
import { toolNames } from "./tool-names.ts";
import type { ToolView } from "./tool-view.ts";

const EVENTS = ["PreToolUse", "PostToolUse", "PostToolUseFailure"] as const;

/** Runs hooks around every tool call, a script's too. An edit is shown to them as one Edit for each of its parts. */
export function raiseToolEvents(session: Session, hooks: Dispatcher): void {
	const { pi } = session;
	/** An edit's old text can be read only before it runs. */
	const calls = new Map<string, { views: ToolView[]; notes: (string | undefined)[] }>();
	const matching = (event: HookEvent, tool: string): Hook[] => hooks.hooksFor(event, toolNames(session.loadout, tool));
	const run = async (
		ctx: ExtensionContext,
		event: HookEvent,
		call: Pick<ToolCallEvent, "toolName" | "toolCallId">,
		view: ToolView,
		more = {},
	): Promise<Answer[]> => {
		const { ruleHolds } = await import("./rule.ts");
		const names = toolNames(session.loadout, call.toolName);
		const due = matching(event, call.toolName).filter(
			({ rule }) => !rule || ruleHolds(rule, names, view.input, [ctx.cwd, findPlaces(ctx.cwd).repository]),
		);
		const answers = await hooks.run(ctx, due, {
			tool_name: names[0],
			tool_input: view.input,
			tool_use_id: call.toolCallId,
			...more,
		});
		if (answers.some(({ halt }) => halt)) ctx.abort();
		return answers;
	};

	pi.on("tool_call", async (call, ctx) => {
		if (session.loadout.hooks.length === 0 || EVENTS.every((event) => matching(event, call.toolName).length === 0))
			return undefined;
		const { viewsOf } = await import("./tool-view.ts");
		const views = await viewsOf(session, ctx, call);
		const answers: Answer[] = [];
		for (const view of views) {
			const own = await run(ctx, "PreToolUse", call, view);
			const refusal = own.find(({ block, halt }) => block ?? halt);
			if (refusal)
				return {
					block: true,
					reason: `${hookName(refusal.hook)} blocked this call: ${refusal.block ?? refusal.halt}`,
				};
			for (const { updatedInput } of own) if (updatedInput) view.update(updatedInput);
			answers.push(...own);
		}
		if (ctx.signal?.aborted) return { block: true, reason: "The call was interrupted." };
		const question = answers.find(({ ask }) => ask);
		if (question) {
			const subject = views
				.map(({ input }) => JSON.stringify(input))
				.join("\n")
				.slice(0, 1000);
			const text = inert(`${hookName(question.hook)} asks: ${question.ask}\n\n${subject}`);
			const isAllowed = ctx.hasUI && (await ctx.ui.confirm(`Allow ${call.toolName}?`, text, { signal: ctx.signal }));
			if (!isAllowed)
				return { block: true, reason: `This call needs the user's approval, and did not get it: ${question.ask}` };
		}
		calls.set(call.toolCallId, { views, notes: answers.map(({ context }) => context) });
		return undefined;
	});

	pi.on("tool_result", async (result, ctx) => {
		const { views = [], notes = [] } = calls.get(result.toolCallId) ?? {};
		if (views.length === 0) return undefined;
		const { responseOf, replaceOutput } = await import("./tool-view.ts");
		const answers: Answer[] = [];
		for (const view of views) {
			const more = result.isError ? { error: textOf(result.content) } : { tool_response: responseOf(result, view) };
			answers.push(...(await run(ctx, result.isError ? "PostToolUseFailure" : "PostToolUse", result, view, more)));
		}
		const said = answers.flatMap(({ hook, block, context }) => [
			block && `${hookName(hook)} says: ${block}`,
			context,
		]);
		const texts = [...new Set([...notes, ...said])].filter((text) => text !== undefined);
		// A script's result is data, and does not reach the model.
		if (result.parentToolCallId) hooks.tell(texts.splice(0));
		const updated = answers.findLast(({ updatedOutput }) => updatedOutput !== undefined)?.updatedOutput;
		if (updated === undefined && texts.length === 0) return undefined;
		const { content, structuredContent } = updated === undefined ? result : replaceOutput(result, updated);
		return {
			content: [...content, ...texts.map((text) => ({ type: "text" as const, text: `\n${text}` }))],
			structuredContent,
		};
	});

	pi.on("tool_execution_end", ({ toolCallId }) => void calls.delete(toolCallId));
}
