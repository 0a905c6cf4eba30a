import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { unknownName } from "../../config/names.ts";
import { requireModel } from "../../session/commands/command.ts";
import { counted } from "../../session/explanation-text.ts";
import { notify, withProgress } from "../../session/output.ts";
import type { Session } from "../../session/session.ts";
import { Conversation } from "./conversation.ts";
import { dictate, retry } from "./dictation.ts";
import { createEngine, type Engine } from "./engines.ts";
import { WORDS } from "./index.ts";
import { Recording } from "./recording.ts";
import { type VoiceSettings, voiceSettings } from "./settings.ts";
import { setup } from "./setup.ts";

const UNLOAD_AFTER_MS = 10 * 60_000;

/** The microphone and the engine of one runtime. Nothing here is stored, so nothing opens by itself. */
export class Voice {
	conversation: Conversation | undefined;
	private readonly session: Session;
	private busy: AbortController | undefined;
	private loaded: { key: string; engine: Engine } | undefined;
	private unloading: NodeJS.Timeout | undefined;

	constructor(session: Session) {
		this.session = session;
		session.pi.on("session_shutdown", () => this.end());
		session.events.on("loadout", () => void (session.hasFeature("voice") || this.end()));
	}

	async command(argument: string, ctx: ExtensionContext): Promise<void> {
		const { session } = this;
		const word = argument.toLowerCase().split(/\s+/).join(" ");
		if (!session.hasFeature("voice")) throw new Error('This mode lacks the feature "voice".');
		if (!["", "auto on", "auto off", ...WORDS].includes(word)) throw new Error(unknownName("argument", word, WORDS));
		if (word === "off") this.busy?.abort();
		if (word === "off" || word === "auto off" || (word === "auto" && this.conversation))
			return this.conversation?.close();
		if (this.conversation && word === "auto on") return;
		// The settings may have been edited since the last try, as its error has asked.
		const settings = voiceSettings((await session.currentSources(ctx)).config);
		if (word === "discard") {
			const kept = Recording.kept(settings.folder).filter((recording) => recording.claim());
			for (const recording of kept) recording.discard();
			return notify(ctx, `Deleted ${counted(kept.length, "recording")}.`, "info");
		}
		if (this.busy || (this.conversation && word !== "retry"))
			throw new Error(`Voice is in use.${this.conversation ? " /voice off closes the microphone." : ""}`);
		if (word !== "setup" && !ctx.hasUI) throw new Error("Voice needs an interactive session.");
		this.busy = new AbortController();
		const { signal } = this.busy;
		try {
			if (word === "setup") await setup(session, ctx, settings, signal);
			else if (word === "retry")
				await withProgress(ctx, "Transcribing", () => retry(ctx, settings, this.engine(settings), signal));
			else if (word) this.converse(ctx, settings);
			else await dictate(ctx, settings, this.engine(settings), signal);
		} catch (error) {
			if (!signal.aborted) throw error;
		} finally {
			this.busy = undefined;
			this.unloadLater();
		}
	}

	private converse(ctx: ExtensionContext, settings: VoiceSettings): void {
		requireModel(ctx);
		this.conversation = new Conversation({ session: this.session, ctx, settings }, this.engine(settings));
		void this.conversation.closed.finally(() => {
			this.conversation = undefined;
			this.unloadLater();
		});
	}

	private engine(settings: VoiceSettings): Engine {
		const key = JSON.stringify(settings);
		clearTimeout(this.unloading);
		if (this.loaded?.key !== key && !this.conversation) this.unload();
		this.loaded ??= { key, engine: createEngine(settings) };
		this.loaded.engine.warm?.();
		return this.loaded.engine;
	}

	private unloadLater(): void {
		clearTimeout(this.unloading);
		if (!this.conversation) this.unloading = setTimeout(() => this.unload(), UNLOAD_AFTER_MS).unref();
	}

	private unload(): void {
		this.loaded?.engine.close?.();
		this.loaded = undefined;
	}

	private async end(): Promise<void> {
		this.busy?.abort();
		await this.conversation?.close();
		this.unload();
	}
}
