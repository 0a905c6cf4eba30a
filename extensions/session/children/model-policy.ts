import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Static, Type } from "typebox";
import { unknownName } from "../../config/names.ts";
import { type Model, type ModelChoice, modelName, THINKING_LEVELS, type Thinking } from "../models.ts";
import type { Parent } from "./anchor.ts";

const entry = Type.Union([
	Type.String(),
	Type.Object(
		{ model: Type.String(), thinking: Type.Optional(Type.Enum(THINKING_LEVELS)) },
		{ additionalProperties: false },
	),
]);
export type ModelEntry = Static<typeof entry>;

/** The keys of the team's `config` that choose models. */
export const policyOptions = {
	models: Type.Array(entry, { description: "a list of provider/id or {model, thinking}" }),
	categories: Type.Record(Type.String(), Type.Union([entry, Type.Array(entry, { minItems: 1 })]), {
		description: "a mapping from names to a model or a list of models",
	}),
};
export type Policy = Partial<{ [Key in keyof typeof policyOptions]: Static<(typeof policyOptions)[Key]> }>;

/** The kinds of work that may be named before they have models of their own. */
export const CATEGORIES = ["explore", "implement", "review", "verify", "write"];
const CLAUDE_ALIASES = ["sonnet", "opus", "haiku", "fable"];

export interface ModelWish {
	/** Named by the caller, so it is an error if it is not there. */
	model?: string;
	thinking?: string;
	/** An agent file's. It was written for other machines, and so gives way if it is not there. */
	hint?: { model?: string; thinking?: string };
}

/** The models for a child, in the order in which they are tried. */
export function chooseModels({ session, ctx }: Parent, { model, thinking, hint = {} }: ModelWish): ModelChoice[] {
	const { models = [], categories = {} }: Policy = session.featureConfig("team");
	const planning = session.minorModes.isOn("plan")
		? session.sources?.config.settings.modes?.planning?.subagents
		: session.child?.subagents;
	if (thinking && !isThinking(thinking)) throw new Error(unknownName("thinking level", thinking, THINKING_LEVELS));

	const listed = (entries: ModelEntry[], key: string): ModelChoice[] => {
		const wanted = entries.map((item) => (typeof item === "string" ? { model: item } : item));
		const usable = wanted.flatMap(({ model: name, thinking: level }) =>
			usableModels(ctx, name).map((found) => ({ model: found, thinking: level })),
		);
		if (usable.length > 0) return usable;
		throw new Error(
			`${key}: Pi can use none of ${wanted.map((item) => item.model).join(", ")}. See /model and /login.`,
		);
	};
	const own = (): ModelChoice[] => {
		if (!ctx.model || !ctx.modelRegistry.hasConfiguredAuth(ctx.model))
			throw new Error("Pi has no model to use. See /login and /model.");
		return [{ model: ctx.model }];
	};
	const usual = (): ModelChoice[] => {
		if (planning?.model) return listed([planning.model], "modes.planning.subagents");
		if (models.length > 0) return listed(models, "The team's models");
		return own();
	};
	const named = (name: string): ModelChoice[] | undefined => {
		const category = name.replace(/^task:/, "");
		if (Object.hasOwn(categories, category))
			return listed([categories[category] ?? []].flat(), `The category ${category}`);
		if (name === "inherit") return own();
		if (CATEGORIES.includes(category)) return usual();
		const found = CLAUDE_ALIASES.includes(name) ? familyMember(ctx, name) : usableModels(ctx, name)[0];
		return found ? [{ model: found }] : CLAUDE_ALIASES.includes(name) ? usual() : undefined;
	};

	const hinted = hint.model && hint.model !== "inherit" && !planning?.model ? hint.model : undefined;
	const choices = model ? named(model) : (hinted && named(hinted)) || usual();
	if (!choices) {
		const tasks = [...CATEGORIES, ...Object.keys(categories)].map((name) => `task:${name}`);
		throw new Error(
			unknownName("model", model ?? "", [...tasks, ...ctx.modelRegistry.getAvailable().map(modelName)]),
		);
	}
	return choices.map((choice) => ({
		model: choice.model,
		thinking:
			[thinking, planning?.thinking, choice.thinking, hint.thinking].find(isThinking) ??
			session.pi.getThinkingLevel(),
	}));
}

function isThinking(level: string | undefined): level is Thinking {
	return THINKING_LEVELS.some((known) => known === level);
}

/** The model of that `provider/id`, or of that ID at the session's provider, if Pi has a login for it. */
function usableModels({ modelRegistry, model: own }: ExtensionContext, name: string): Model[] {
	const [provider = "", ...id] = name.split("/");
	const model = modelRegistry.find(provider, id.join("/")) ?? (own && modelRegistry.find(own.provider, name));
	return model && modelRegistry.hasConfiguredAuth(model) ? [model] : [];
}

/** The newest of a Claude family. Only the session's provider counts, so that no work goes where the user did not send it. */
function familyMember({ modelRegistry, model: own }: ExtensionContext, family: string): Model | undefined {
	if (own?.id.includes(family)) return own;
	const version = ({ id }: Model): string => id.match(/(?<!\d)\d{1,2}(?!\d)/g)?.join(".") ?? "";
	return modelRegistry
		.getAvailable()
		.filter(({ provider, id }) => provider === own?.provider && id.includes(family))
		.sort((a, b) => version(b).localeCompare(version(a), "en", { numeric: true }))[0];
}
