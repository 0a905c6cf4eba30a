import { existsSync, mkdirSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { DefaultPackageManager, SettingsManager } from "@earendil-works/pi-coding-agent";
import { findPlaces } from "../../config/places.ts";
import { personalPiSettings } from "../mcp-client.ts";

export type Resources = Record<"extensions" | "skills" | "prompts" | "themes", string[]>;

/** One package in `~/.po/runtime`, handled by Pi's own package manager with settings that exist only in memory. */
export class StoredPackage {
	private readonly source: string;
	private readonly runtime: string;
	private readonly manager: DefaultPackageManager;

	constructor(source: string, cwd: string) {
		const { npmCommand } = personalPiSettings().getGlobalSettings();
		this.source = source;
		this.runtime = join(findPlaces(cwd).personal, "runtime");
		this.manager = new DefaultPackageManager({
			// npm would obey the .npmrc of a repository, trusted or not.
			cwd: this.runtime,
			agentDir: this.runtime,
			settingsManager: SettingsManager.inMemory({ packages: [source], npmCommand }, { projectTrusted: false }),
			commandOutput: "capture",
		});
	}

	get isLocal(): boolean {
		return isAbsolute(this.source);
	}

	/** What it holds, or nothing if it is not installed. */
	async resources(): Promise<Resources | undefined> {
		// Pi would settle for a global install.
		const isThere = this.isLocal
			? existsSync(this.source)
			: existsSync(this.runtime) && this.manager.getInstalledPath(this.source, "user")?.startsWith(this.runtime);
		if (!isThere) return undefined;
		let isOtherVersion = false;
		const found = await this.manager.resolve(async () => {
			isOtherVersion = true;
			return "skip";
		});
		const paths = (kind: keyof Resources): string[] =>
			found[kind]
				.filter(({ enabled, metadata }) => enabled && metadata.origin === "package")
				.map(({ path }) => path);
		return isOtherVersion
			? undefined
			: {
					extensions: paths("extensions"),
					skills: paths("skills"),
					prompts: paths("prompts"),
					themes: paths("themes"),
				};
	}

	install(): Promise<void> {
		mkdirSync(this.runtime, { recursive: true, mode: 0o700 });
		return this.manager.install(this.source);
	}

	/** Moves to the newest version that the source allows. Gives Pi's account of what changed. */
	async update(): Promise<string[]> {
		const results: string[] = [];
		this.manager.setProgressCallback(({ type, message }) => type === "result" && message && results.push(message));
		await this.manager.update();
		return results;
	}
}
