import { unknownName } from "../../config/names.ts";
import type { RunConfig, StepEntry } from "../../config/schema/workflow.ts";
import { below, type Locate } from "../../config/yaml-file.ts";

/** What holds at some level of a workflow: its own settings over those of the levels around it. */
export interface Scope {
	env: Record<string, string>;
	/** The variables that the run sets. */
	fixed: string[];
	runConfig: Partial<Record<keyof RunConfig, string>>;
	configAt: Partial<Record<keyof RunConfig, Locate>>;
	systemPrompts: string[];
}

export function enter(outer: Scope, level: Pick<StepEntry, "env" | "runConfig" | "system-prompt">, at: Locate): Scope {
	const scope = {
		...outer,
		env: { ...outer.env },
		runConfig: { ...outer.runConfig },
		configAt: { ...outer.configAt },
	};
	for (const [name, value] of Object.entries(level.env ?? {})) {
		if (name === "FIX_LOOP_MAX_CYCLES" && !/^\d{1,2}$/.test(String(value)))
			throw new Error(`${at("env", name)}: ${name} is a whole number below 100.`);
		// A file's own value for one of the run's variables is its default.
		if (!scope.fixed.includes(name) || !scope.env[name])
			scope.env[name] = fill(String(value), scope, below(at, "env", name));
	}
	for (const [key, value] of Object.entries(level.runConfig ?? {}) as [keyof RunConfig, string | string[]][]) {
		scope.configAt[key] = below(at, "runConfig", key);
		scope.runConfig[key] = fill([value].flat().join(","), scope, scope.configAt[key]);
	}
	const prompt = level["system-prompt"];
	return prompt
		? { ...scope, systemPrompts: [...outer.systemPrompts, fill(prompt, scope, below(at, "system-prompt"))] }
		: scope;
}

const MAX_FILLED_CHARACTERS = 1_000_000;

/** Fills `${{ env.X }}` and `${{ runConfig.x }}` in one pass, so that no value is read as a template. */
export function fill(
	text: string,
	{ env, runConfig }: Scope,
	at: Locate,
	write = (value: string): string => value,
): string {
	let length = text.length;
	return text.replace(/\$\{\{([^{}]*)\}\}/g, (written, expression: string) => {
		const [, kind, name = ""] = /^\s*(env|runConfig)\.(\w+)\s*$/.exec(expression) ?? [];
		if (!kind) throw new Error(`${at()}: ${written} is neither env.NAME nor runConfig.NAME.`);
		const own: Record<string, string> = kind === "env" ? env : runConfig;
		const value = Object.hasOwn(own, name) ? own[name] : kind === "env" ? process.env[name] : undefined;
		if (typeof value !== "string")
			throw new Error(
				`${at()}: ${unknownName(kind === "env" ? "variable" : "runConfig key", name, Object.keys(own))}`,
			);
		length += value.length;
		if (length > MAX_FILLED_CHARACTERS)
			throw new Error(`${at()}: Filled, this is over the limit of ${MAX_FILLED_CHARACTERS} characters.`);
		return write(value);
	});
}
