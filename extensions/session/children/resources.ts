import { existsSync } from "node:fs";
import { resolve } from "node:path";
import {
	createCodemodeExtension,
	createEventBus,
	createToolSearchExtension,
	DefaultPackageManager,
	DefaultResourceLoader,
	type ExtensionAPI,
	getAgentDir,
	SettingsManager,
} from "@earendil-works/pi-coding-agent";
import { oncePer } from "../../catalog/once.ts";
import { packFile } from "../../config/pack.ts";
import { samePath } from "../../config/places.ts";
import { unlessStuck } from "../deadline.ts";
import type { Args } from "../launch.ts";
import type { Importer } from "../packages/packages.ts";
import { Slots } from "../slots.ts";

export interface Wanted {
	cwd: string;
	trusted: boolean;
	args: Args;
	/** Whether the child's mode has third-party packages. */
	hasPackages: boolean;
	signal: AbortSignal;
	po(pi: ExtensionAPI, importer: Importer | undefined): Promise<void>;
}

interface Resources {
	settingsManager: SettingsManager;
	resourceLoader: DefaultResourceLoader;
}

const placeOf = ({ cwd, trusted }: Wanted): string => `${trusted} ${cwd}`;

/**
 * Loads the user's extensions, skills and context files as Pi did for the parent. Pi would give a child the parent's
 * modules, and one that keeps its state there would lose it when the child ends. So others' modules are imported afresh.
 */
export class ChildResources {
	private readonly turns = new Slots(() => 1);
	/** Each child's loader reads the files again, and keeps what it had if that fails. */
	private readonly settings = oncePer(placeOf, ({ cwd, trusted }) => {
		const settings = SettingsManager.create(cwd, getAgentDir(), { projectTrusted: trusted });
		const [failure] = settings.drainErrors();
		// They may name a permission gate.
		if (failure) throw new Error(`Pi's settings in ${failure.path} cannot be read: ${failure.error.message}`);
		return settings;
	});
	private readonly hasOthers = oncePer(placeOf, async (wanted) => {
		const packages = new DefaultPackageManager({
			cwd: wanted.cwd,
			agentDir: getAgentDir(),
			settingsManager: this.settings(wanted),
		});
		const { extensions } = await packages.resolve(async () => "skip");
		const paths = [
			...extensions.filter(({ enabled }) => enabled).map(({ path }) => path),
			...(wanted.args.extensions ?? []),
		];
		return paths.some((path) => !["", "extensions/po.ts"].some((own) => samePath(path, packFile(own))));
	});

	async load(wanted: Wanted): Promise<Resources> {
		const settings = this.settings(wanted);
		if (!wanted.hasPackages && !(await this.hasOthers(wanted))) return loadResources(wanted, settings);
		return this.turns.run(async () => {
			// Pi forgets its modules when a loader has another folder.
			const nothing = {
				noExtensions: true,
				noSkills: true,
				noPromptTemplates: true,
				noThemes: true,
				noContextFiles: true,
			};
			await new DefaultResourceLoader({
				...nothing,
				cwd: packFile("prompts"),
				agentDir: packFile("prompts"),
				settingsManager: SettingsManager.inMemory(),
			}).reload();
			return unlessStuck(loadResources(wanted, settings), wanted.signal, 0);
		}, wanted.signal);
	}
}

async function loadResources({ cwd, args, po }: Wanted, settingsManager: SettingsManager): Promise<Resources> {
	const eventBus = createEventBus();
	let importer: Importer | undefined;
	// The installed copy steps back, as a second one would, and leaves its importer.
	eventBus.on("po:roll-call", (call) => {
		importer = Object.assign(call as { importer?: Importer }, { answered: true }).importer;
	});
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
			{ name: "po", factory: (pi) => po(pi, importer) },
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
	return { settingsManager, resourceLoader: loader };
}
