import { SessionManager } from "@earendil-works/pi-coding-agent";
import { oncePer } from "../../catalog/once.ts";
import { explain } from "../../selection/explanation.ts";
import type { Parent } from "../../session/children/anchor.ts";
import { Child } from "../../session/children/child.ts";
import type { Stage } from "../../session/children/stage.ts";
import { counted, formatTokens } from "../../session/explanation-text.ts";
import { count, createMeter } from "../../session/meter.ts";
import { modelName } from "../../session/models.ts";
import { describeSelection } from "../../session/notices.ts";
import type { Cast } from "./casting.ts";
import { checked } from "./launch.ts";
import { instructionsFor, reportTool } from "./steps.ts";

/** The graph, with what each step's session would load and cost. It starts no server, hook or step. */
export async function dryRun(parent: Parent, stage: Stage, file: string, prompt = "(the prompt)"): Promise<string> {
	const { config } = stage.sources;
	const { workflow, castOf } = await checked(parent, stage, file, prompt);
	const measure = oncePer(
		({ spec }: Cast) => JSON.stringify([spec.choice, spec.minorModes]),
		({ spec }: Cast) =>
			Child.run(
				stage.anchor,
				{
					...stage,
					...spec,
					label: workflow.name,
					instructions: "",
					inspecting: true,
					transcript: SessionManager.inMemory(config.places.repository),
					signal: new AbortController().signal,
					ownTools: [reportTool(() => {})],
				},
				async ({ session, ctx }) => {
					const loadout = session.refreshed();
					return explain(
						session.sources as NonNullable<typeof session.sources>,
						loadout,
						createMeter(session, ctx),
						[],
					);
				},
			),
	);
	const lines: string[] = [];
	let total = 0;
	for (const { id, needs, groups } of workflow.jobs.values()) {
		lines.push(`${id}${needs.length > 0 ? `  ← ${needs.join(", ")}` : ""}`);
		for (const [step, isParallel] of groups.flatMap((group) =>
			group.map((member) => [member, group.length > 1] as const),
		)) {
			const notes = [
				isParallel && "in parallel",
				step.artifacts.length > 0 && `writes ${step.artifacts.join(", ")}`,
				step.restartFrom && `restarts from ${step.restartFrom}`,
			];
			lines.push([`  ${step.kind === "shell" ? "$" : ">"} ${step.label}`, ...notes.filter(Boolean)].join(" · "));
			if (step.kind === "shell") continue;
			const cast = castOf(step);
			const { tokens, skills, mcp } = await measure(cast);
			const first = tokens.total + count(`<role>\n${instructionsFor({ workflow }, step)}\n</role>${step.text}`);
			const names = (noun: string, items: { name: string }[]): string =>
				`${counted(items.length, noun)}${items.length > 0 && items.length < 6 ? ` (${items.map(({ name }) => name).join(", ")})` : ""}`;
			total += first;
			lines.push(
				`      ${[describeSelection(cast.loadout.selection), ...(cast.spec.minorModes ?? []), ...cast.spec.models.slice(0, 1).map(({ model }) => modelName(model))].join(" · ")}`,
				`      ${formatTokens(first)}${tokens.unknown.length > 0 ? "+" : ""} tokens, ${names("skill", skills)}, ${names("server", mcp)}`,
			);
		}
	}
	return [
		`${workflow.name}: ${counted(workflow.jobs.size, "job")}`,
		"",
		...lines,
		"",
		`The steps' first requests take ${formatTokens(total)} tokens. Nothing was run.`,
	].join("\n");
}
