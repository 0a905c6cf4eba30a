import {
	type ExtensionCommandContext,
	type ExtensionContext,
	generateUnifiedPatch,
	type ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { unknownName } from "../../config/names.ts";
import { readPrompt } from "../../config/pack.ts";
import { approves } from "../../session/approval.ts";
import { CATEGORIES, type ModelEntry, type Policy } from "../../session/children/model-policy.ts";
import { requireModel, startRun } from "../../session/commands/command.ts";
import { modelName } from "../../session/models.ts";
import { inertCode, show } from "../../session/output.ts";
import type { Session } from "../../session/session.ts";
import { textResult } from "../../session/tools.ts";
import { CategoriesFile } from "./categories-file.ts";

const APPROVAL_MS = 120_000;
const parameters = Type.Object({
	categories: Type.Array(
		Type.Object({
			name: Type.String(),
			models: Type.Array(Type.String(), { description: "provider/id, the best first. Empty removes the category." }),
		}),
	),
});

/** Reports, or with a request lets the model propose a change during one run. */
export async function setup(
	session: Session,
	ctx: ExtensionCommandContext,
	request: string,
	status: string,
): Promise<void> {
	const { pi } = session;
	if (!request || request === "report") return show(ctx, inertCode(`${status}\n${report(session, ctx)}`));
	if (!ctx.hasUI) throw new Error("A change needs your approval, and this session cannot ask. Use /po edit modes.");
	if (!ctx.isIdle()) throw new Error("A run is going. Try again when it has ended.");
	requireModel(ctx);
	const file = new CategoriesFile(await session.currentSources(ctx), session.loadout.choice.majorMode);

	const tool: ToolDefinition<typeof parameters, undefined> = {
		name: "method_categories",
		label: "categories",
		description: "Propose models for task categories. Those that you leave out stay. The user approves or declines.",
		parameters,
		exposure: "model-only",
		executionMode: "sequential",
		async execute(_id, { categories }, signal, _onUpdate, toolCtx) {
			const after = file.changed(checked(session, toolCtx, categories));
			file.requireUnchanged();
			close();
			if (after === file.before) return textResult("That is how it is already.");
			const diff = generateUnifiedPatch(file.path, file.before, after, 1)
				.replace(/\r|^(?:---|\+\+\+) .*\n/gm, "")
				.trimEnd();
			if (!(await approves(toolCtx, `Write this change to ${file.path}?`, diff, { signal, timeout: APPROVAL_MS })))
				return textResult("The user declined. Nothing was written.");
			checked(session, toolCtx, categories);
			file.write(after);
			await session.exclusively(() => session.load(toolCtx, { mayAsk: false }));
			return textResult(`Saved in ${file.path}.`);
		},
	};
	const close = (): void => {
		for (const unsubscribe of subscriptions.splice(0)) unsubscribe();
		pi.registerTool({ ...tool, exposure: "hidden" });
	};
	const subscriptions = [
		pi.on("agent_settled", close),
		pi.on("input", ({ source }) => (source === "extension" ? undefined : close())),
	];
	pi.registerTool(tool);
	await startRun(pi, ctx, `${readPrompt("method-setup")}\n\n${report(session, ctx)}\n\nRequest: ${request}`);
}

function report(session: Session, ctx: ExtensionContext): string {
	const { models = [], categories = {} }: Policy = session.featureConfig("team");
	const available = ctx.modelRegistry.getAvailable().map(modelName);
	const listed = (entries: ModelEntry[]): string =>
		entries
			.map((entry) => (typeof entry === "string" ? entry : entry.model))
			.map((name) => (available.includes(name) ? name : `${name} (not available)`))
			.join(", ");
	const hosts = ["team", "task"].map((name) => `${name} is ${session.hasFeature(name) ? "on" : "off"}`);
	const rival = session.tools.rival("subagent");
	return [
		`Hosts for delegation: ${hosts.join(", ")}${rival ? `. The tool subagent is that of ${rival}` : ""}.`,
		`Default models: ${listed(models) || "the session's"}`,
		"Categories:",
		...[...new Set([...CATEGORIES, ...Object.keys(categories)])].map(
			(name) => `  task:${name.padEnd(10)} ${listed([categories[name] ?? []].flat()) || "the default"}`,
		),
		`Available models: ${available.join(", ") || "none"}`,
	].join("\n");
}

function checked(
	session: Session,
	ctx: ExtensionContext,
	categories: { name: string; models: string[] }[],
): Record<string, string[]> {
	const known = [...CATEGORIES, ...Object.keys((session.featureConfig("team") as Policy).categories ?? {})];
	const available = ctx.modelRegistry.getAvailable().map(modelName);
	const result: Record<string, string[]> = {};
	for (const { name: written, models } of categories) {
		const name = written.replace(/^task:/, "");
		const stranger = models.find((model) => !available.includes(model));
		if (!known.includes(name)) throw new Error(unknownName("category", name, known));
		if (stranger !== undefined) throw new Error(unknownName("model", stranger, available));
		if (Object.hasOwn(result, name) || new Set(models).size < models.length)
			throw new Error(`The category ${name}, or one of its models, is there twice.`);
		result[name] = models;
	}
	return result;
}
