// The API for other extensions. It imports nothing at run time, so an extension may copy or bundle `withPo`.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Config } from "./config/config.ts";

export type { Config };

type Fields = Readonly<Record<string, unknown>>;

/** A frozen view of a session. */
export interface Snapshot {
	readonly repository: string;
	readonly trusted: boolean;
	readonly selection: {
		readonly majorMode: string;
		readonly domains: readonly string[];
		readonly profile: string | null;
		readonly workspace: string | null;
		readonly minorModes: readonly string[];
	};
	/** The `config` of each feature and package in the mode, by its name in explain. */
	readonly packageConfig: Readonly<Record<string, Fields>>;
	readonly workspaceMetadata: Fields;
	readonly profileMetadata: Fields;
}

export interface MinorMode {
	/** Of a-z, 0-9 and -. */
	name: string;
	description: string;
	/** In the system prompt while the mode is on. */
	prompt?: string | (() => string);
	/** Registered tools that are active only while the mode is on. */
	tools?: string[];
}

export interface Guide {
	name: string;
	description: string;
	/** The absolute path of a Markdown file. */
	path: string;
}

export interface Po {
	readonly version: 1;
	/** Reads the files afresh, with the session's trust. Rejects if they are invalid. */
	loadConfig(ctx: ExtensionContext): Promise<Config>;
	/** Absent until Po has started the session. */
	snapshot(): Snapshot | undefined;
	/** Calls `listener` with the first snapshot and each different one. Returns a function that stops it. */
	onChange(listener: (snapshot: Snapshot) => void): () => void;
	registerMinorMode(mode: MinorMode): void;
	registerGuide(guide: Guide): void;
}

/** Call it in your factory. `use` runs once, whichever extension loads first, and never if Po is not installed. */
export function withPo(pi: ExtensionAPI, use: (po: Po) => void): void {
	const stop = pi.events.on("po:api", (po) => {
		stop();
		use(po as Po);
	});
	pi.events.emit("po:find", undefined);
}
