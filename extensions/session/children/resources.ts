import { existsSync } from "node:fs";
import { resolve } from "node:path";
import {
	createCodemodeExtension,
	createEventBus,
	createToolSearchExtension,
	DefaultResourceLoader,
	type ExtensionFactory,
	getAgentDir,
	type SettingsManager,
} from "@earendil-works/pi-coding-agent";
import type { Args } from "../launch.ts";

/** Loads the user's extensions, skills and context files as Pi did for the parent, with `po` in the place of Po. */
export async function loadResources(
	cwd: string,
	settingsManager: SettingsManager,
	args: Args,
	po: ExtensionFactory,
): Promise<DefaultResourceLoader> {
	const eventBus = createEventBus();
	// The installed copy steps back, as a second one would.
	eventBus.on("po:roll-call", (call) => Object.assign(call as object, { answered: true }));
	const fromLaunch = (paths: string[] = []): string[] =>
		paths.map((path) => (existsSync(path) ? resolve(path) : path));
	const loader = new DefaultResourceLoader({
		cwd,
		agentDir: getAgentDir(),
		settingsManager,
		eventBus,
		packageCommandOutput: "capture",
		additionalExtensionPaths: fromLaunch(args.extensions).filter(
			(path) => !/^builtin:(?:mcp|llama\.cpp)$/.test(path),
		),
		additionalSkillPaths: fromLaunch(args.skills),
		noExtensions: args.noExtensions,
		noSkills: args.noSkills,
		noContextFiles: args.noContextFiles,
		noPromptTemplates: true,
		noThemes: true,
		systemPrompt: args.systemPrompt,
		appendSystemPrompt: args.appendSystemPrompt,
		extensionFactories: [
			{ name: "codemode", factory: createCodemodeExtension(), builtin: true, replaceable: true },
			{ name: "tool-search", factory: createToolSearchExtension(), builtin: true, replaceable: true },
			{ name: "po", factory: po },
		],
	});
	await loader.reload();
	const { errors, runtime } = loader.getExtensions();
	// The extension may be a permission gate.
	if (errors[0]) throw new Error(`The extension ${errors[0].path} failed to load: ${errors[0].error}`);
	for (const [name, value] of args.unknownFlags) runtime.flagValues.set(name, value);
	// The child shares the parent's models. Registered again, they would stop working when the child ends.
	runtime.pendingProviderRegistrations = [];
	runtime.pendingNativeProviderRegistrations = [];
	runtime.pendingVirtualModelRegistrations = [];
	return loader;
}
