import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

export type Model = NonNullable<ExtensionContext["model"]>;

export type Thinking = ReturnType<ExtensionAPI["getThinkingLevel"]>;

export const THINKING_LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

export interface ModelChoice {
	model: Model;
	thinking?: Thinking;
}

export function modelName({ provider, id }: Model): string {
	return `${provider}/${id}`;
}

/** The model that the configuration's `key` names as `provider/id`. */
export function findModel({ modelRegistry }: ExtensionContext, name: string, key: string): Model {
	const [provider = "", ...id] = name.split("/");
	const model = modelRegistry.find(provider, id.join("/"));
	if (!model) throw new Error(`${key}: Pi has no model "${name}". Write it as provider/id, as /model lists it.`);
	return model;
}
