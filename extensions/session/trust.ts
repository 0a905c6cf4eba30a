import {
	type ExtensionAPI,
	type ExtensionContext,
	getAgentDir,
	ProjectTrustStore,
	SettingsManager,
} from "@earendil-works/pi-coding-agent";
import type { Config } from "../config/config.ts";
import { errorMessage } from "../config/diagnostic.ts";
import { readLayers } from "../config/files.ts";
import { findPlaces, type Places, samePath } from "../config/places.ts";
import type { Args } from "./launch.ts";

type Asker = { ui: Pick<ExtensionContext["ui"], "select"> };

export const HOW_TO_TRUST = "Use /po trust, or --approve for one run.";

const ANSWERS = {
	Trust: { trusted: true, save: true },
	"Trust (this session only)": { trusted: true, save: false },
	"Do not trust": { trusted: false, save: true },
	"Do not trust (this session only)": { trusted: false, save: false },
};

/** Decides whether a repository's files count. Decisions are per folder and live in Pi's own trust store. */
export class Trust {
	readonly answers: Map<string, boolean>;
	private readonly args: Args;
	private isFolderSaved: boolean | undefined;
	private piAskedAbout: string | undefined;

	constructor(pi: ExtensionAPI, args: Args, answers = new Map<string, boolean>()) {
		this.args = args;
		this.answers = answers;
		// Where Pi would ask about its own files too, Po's question serves both.
		pi.on("project_trust", async ({ cwd }, ctx) => {
			this.piAskedAbout = cwd;
			const places = findPlaces(cwd);
			const open = ctx.hasUI && places.local && (await this.stated(cwd, places).catch(() => false)) === undefined;
			return { trusted: !open ? "undecided" : (await this.ask(ctx, places)) ? "yes" : "no" };
		});
	}

	/** `undefined` if the user has not decided. */
	async decision(ctx: ExtensionContext, places: Places): Promise<boolean | undefined> {
		const stated = await this.stated(ctx.cwd, places);
		if (stated !== undefined) return stated;
		// Pi calls a folder trusted without asking if it holds nothing of Pi's. That is no decision.
		if (!this.piAskedAbout || !samePath(this.piAskedAbout, places.repository)) return undefined;
		if (ctx.mode === "tui" || ctx.isProjectTrusted()) this.answers.set(places.repository, ctx.isProjectTrusted());
		return this.answers.get(places.repository);
	}

	/** Whether a child may load the folder's Pi files. Pi's own word is not enough, as the files may be newer than that. */
	forPi(ctx: ExtensionContext, { trusted }: Config): boolean {
		this.isFolderSaved ??= new ProjectTrustStore(getAgentDir()).get(ctx.cwd) === true;
		return ctx.isProjectTrusted() && (trusted || this.piAskedAbout !== undefined || this.isFolderSaved);
	}

	/** The decision for work that cannot ask. This launch's flags and unsaved answers count only where `isOwn`. */
	async unattended(cwd: string, places: Places, isOwn: boolean): Promise<boolean> {
		const { projectTrustOverride: flag } = this.args;
		if (isOwn && flag !== undefined) return flag;
		// A saved refusal may be newer than this session's yes.
		if (savedDecision(cwd, places.repository) === false) return false;
		return (await this.decided(cwd, places, isOwn ? this.answers.get(places.repository) : undefined)) === true;
	}

	/** What decides trust whatever the user would answer. */
	async overruledBy(places: Places): Promise<string | undefined> {
		if (this.args.projectTrustOverride !== undefined)
			return this.args.projectTrustOverride ? "--approve" : "--no-approve";
		return (await personalPolicy(places)) === "never" ? "projectTrust: never" : undefined;
	}

	/** Dismissing the question means `current`, for this session. */
	async ask(ctx: Asker, places: Places, current = false): Promise<boolean> {
		const { trustQuestion } = await import("./trust-question.ts");
		const label = await ctx.ui.select(await trustQuestion(places), Object.keys(ANSWERS), {
			blockedKind: "permission",
		});
		const { trusted = current, save = false } = ANSWERS[label as keyof typeof ANSWERS] ?? {};
		this.answers.set(places.repository, trusted);
		if (save) new ProjectTrustStore(getAgentDir()).set(places.repository, trusted);
		return trusted;
	}

	/** The decision as far as it is known without a session. */
	async stated(cwd: string, places: Places): Promise<boolean | undefined> {
		if (this.args.projectTrustOverride !== undefined) return this.args.projectTrustOverride;
		return this.decided(cwd, places, this.answers.get(places.repository));
	}

	private async decided(cwd: string, places: Places, answer: boolean | undefined): Promise<boolean | undefined> {
		const policy = await personalPolicy(places);
		if (policy === "never") return false;
		const earlier = answer ?? savedDecision(cwd, places.repository);
		if (earlier !== undefined) return earlier;
		if (policy === "always") return true;
		const piPolicy = SettingsManager.create(cwd, getAgentDir(), { projectTrusted: false }).getDefaultProjectTrust();
		return piPolicy === "ask" ? undefined : piPolicy === "always";
	}
}

async function personalPolicy(places: Places): Promise<string | undefined> {
	const [personal] = await readLayers("config", places, false);
	return personal.data.projectTrust;
}

/** Distrust of the working folder covers the repository. Trust of a subfolder does not. */
function savedDecision(cwd: string, repository: string): boolean | undefined {
	const store = new ProjectTrustStore(getAgentDir());
	const here = store.get(cwd);
	return (here === false || cwd === repository ? here : store.get(repository)) ?? undefined;
}

/** A name may be unknown only because it is defined in files that were skipped. */
export function withTrustHint({ places, trusted }: Config, error: unknown): unknown {
	if (trusted || !places.local) return error;
	return new Error(`${errorMessage(error)}\nThe repository is not trusted, so Po skipped its .po. ${HOW_TO_TRUST}`);
}
