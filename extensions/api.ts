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

/** What a calendar event can run besides a prompt or a workflow. */
export interface Action {
	name: string;
	/** Runs in the event's own session. `prompt` resolves to that session's answer. What it returns is kept as the result. */
	run(event: {
		input: unknown;
		ctx: ExtensionContext;
		signal: AbortSignal;
		prompt(text: string): Promise<string>;
	}): unknown;
}

/** One of `at`, `every` and `cron`, and a `prompt`, a `workflow` or an `action`. */
export interface EventFields {
	name?: string;
	at?: string;
	every?: string;
	cron?: string;
	timezone?: string;
	prompt?: string;
	workflow?: string;
	action?: string;
	/** JSON, for the action. */
	input?: unknown;
	folder?: string;
	majorMode?: string;
	domains?: string[];
	profile?: string;
	model?: string;
	timeoutMinutes?: number;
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
	registerAction(action: Action): void;
	/** Keeps one event under `key`, or with no fields removes it. It does nothing in a session without the calendar. */
	manageEvent(ctx: ExtensionContext, key: string, fields?: EventFields): Promise<void>;
}

/** Call it in your factory. `use` runs once, whichever extension loads first, and never if Po is not installed. */
export function withPo(pi: ExtensionAPI, use: (po: Po) => void): void {
	const stop = pi.events.on("po:api", (po) => {
		stop();
		use(po as Po);
	});
	pi.events.emit("po:find", undefined);
}
