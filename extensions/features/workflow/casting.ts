import { oncePer } from "../../catalog/once.ts";
import { errorMessage } from "../../config/diagnostic.ts";
import { unknownName } from "../../config/names.ts";
import type { RunConfig } from "../../config/schema/workflow.ts";
import { type Loadout, resolveLoadout } from "../../selection/loadout.ts";
import { parseDomains, parseOptional } from "../../selection/selection.ts";
import type { Parent } from "../../session/children/anchor.ts";
import type { ChildSpec } from "../../session/children/create.ts";
import { chooseModels } from "../../session/children/model-policy.ts";
import type { Stage } from "../../session/children/stage.ts";
import { readHost } from "../../session/host.ts";
import type { Step, Workflow } from "./definition.ts";

/** The session that a step's `runConfig` asks for. */
export interface Cast {
	loadout: Loadout;
	spec: Pick<ChildSpec, "choice" | "models" | "minorModes" | "subagents">;
}

/** Checks every step's `runConfig`, and returns what gives a step's cast. A dry run can do without a model. */
export function castSteps(
	parent: Parent,
	stage: Stage,
	workflow: Workflow,
	{ needsModel = true } = {},
): (step: Step) => Cast {
	const { session, ctx } = parent;
	const sources = { ...stage.sources, host: readHost(session, ctx) };
	const castOf = oncePer(
		({ kind, runConfig }: Step) => JSON.stringify([kind, runConfig]),
		({ kind, runConfig, configAt, at }: Step): Cast => {
			const source = (key: keyof RunConfig): string => (configAt[key] ?? at)();
			const {
				majorMode,
				domains,
				profile,
				minorModes = "",
				model = stage.model,
				thinking,
				subagentModel,
				subagentThinking,
			} = runConfig;
			const choice = {
				...stage.choice,
				...(majorMode && { majorMode: { value: majorMode, source: source("majorMode") } }),
				...(domains !== undefined && { domains: { value: parseDomains(domains), source: source("domains") } }),
				...(profile !== undefined && { profile: { value: parseOptional(profile), source: source("profile") } }),
			};
			const loadout = resolveLoadout(sources, choice);
			if (domains && loadout.withheld.length > 0)
				throw new Error(
					`${source("domains")}: The repository is not trusted, and these domains need its ${loadout.withheld.join(", ")}.`,
				);
			const possible = session.minorModes
				.names()
				.filter((name) => !session.features.available.includes(name))
				.concat(
					loadout.features.map(({ name }) => name).filter((name) => ["plan", "method", "help"].includes(name)),
				);
			const stray = parseDomains(minorModes).find((name) => !possible.includes(name));
			if (stray) throw new Error(`${source("minorModes")}: ${unknownName("minor mode", stray, possible)}`);
			const choose = (key: keyof RunConfig, wish: Parameters<typeof chooseModels>[1]): ChildSpec["models"] => {
				try {
					return kind === "prompt" && (needsModel || ctx.modelRegistry.getAvailable().length > 0)
						? chooseModels(parent, wish)
						: [];
				} catch (error) {
					throw new Error(`${source(key)}: ${errorMessage(error)}`);
				}
			};
			const subagents = { model: subagentModel, thinking: subagentThinking };
			if (subagentModel || subagentThinking) choose(subagentModel ? "subagentModel" : "subagentThinking", subagents);
			const models = choose(runConfig.model ? "model" : "thinking", { model: model || "inherit", thinking });
			return { loadout, spec: { choice, models, minorModes: parseDomains(minorModes), subagents } };
		},
	);
	for (const { groups } of workflow.jobs.values()) for (const step of groups.flat()) castOf(step);
	return castOf;
}
