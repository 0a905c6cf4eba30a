import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { isCached } from "../../catalog/remote.ts";
import { errorMessage } from "../../config/diagnostic.ts";
import type { PackageUse } from "../../config/modes.ts";
import { cachedRevision, fetchIntoCache, isPinned } from "../fetch/cache.ts";
import type { RemotePlugin } from "../fetch/missing.ts";
import { isOffline } from "../launch.ts";
import { withProgress } from "../output.ts";
import { StoredPackage } from "../packages/store.ts";
import type { Session } from "../session.ts";
import { untilIdle } from "./command.ts";
import { type Finding, showFindings, trustFindings } from "./findings.ts";
import { findNeeds } from "./needs.ts";
import { switchTo } from "./switch.ts";

export async function sync(session: Session, ctx: ExtensionCommandContext, words: string[]): Promise<void> {
	const checks = words.includes("--check");
	if (!checks && isOffline(session.args))
		throw new Error("Pi is offline (--offline or PI_OFFLINE), so there is nothing to sync from.");
	if (!checks) await untilIdle(ctx);
	const sources = await session.currentSources(ctx);
	const { packages, plugins, errors } = findNeeds(sources);
	const findings: Finding[] = errors.map(({ source, message }) => ({
		level: "error",
		subject: source,
		text: message,
	}));
	for (const plugin of plugins)
		findings.push({ subject: `plugin ${plugin.id}`, ...(await syncPlugin(ctx, plugin, checks)) });
	for (const use of packages)
		findings.push({ subject: `package ${use.name}`, ...(await syncPackage(ctx, use, checks)) });
	if (findings.length === 0)
		findings.push({ level: "ok", subject: "sync", text: "No layer or domain needs a download." });
	await showFindings(ctx, [...trustFindings(sources.config).filter(({ level }) => level !== "ok"), ...findings]);
	if (!checks && ctx.hasUI) await switchTo(session, ctx);
}

type Outcome = Omit<Finding, "subject">;

async function syncPlugin(
	ctx: ExtensionCommandContext,
	{ id, remote }: RemotePlugin,
	checks: boolean,
): Promise<Outcome> {
	const short = (revision: unknown): string => String(revision).replace(/^([\da-f]{8})[\da-f]{32,}$/, "$1");
	const had = isCached(remote) ? short(cachedRevision(remote)) : undefined;
	if (had && (checks || isPinned(remote))) return { level: "ok", text: had };
	if (checks) return { level: "error", text: "Not fetched. Run po sync." };
	try {
		const now = short(await withProgress(ctx, `Fetching ${id}`, () => fetchIntoCache(remote)));
		return { level: "ok", text: !had ? `Fetched ${now}` : had === now ? now : `Updated ${had} to ${now}` };
	} catch (error) {
		return failed(error, had);
	}
}

export async function syncPackage(
	ctx: ExtensionCommandContext,
	{ name, optional }: PackageUse,
	checks: boolean,
): Promise<Outcome> {
	const stored = new StoredPackage(name, ctx.cwd);
	const isThere = (await stored.resources()) !== undefined;
	if (isThere && (checks || stored.isLocal)) return { level: "ok", text: "Present" };
	if (!isThere && optional) return { level: "ok", text: "Optional, and not installed" };
	if (stored.isLocal || checks)
		return { level: "error", text: stored.isLocal ? "It is missing." : "Not installed. Run po sync." };
	try {
		if (isThere)
			return {
				level: "ok",
				text: (await withProgress(ctx, `Updating ${name}`, () => stored.update())).join(", ") || "Up to date",
			};
		await withProgress(ctx, `Installing ${name}`, () => stored.install());
		return { level: "ok", text: "Installed" };
	} catch (error) {
		return failed(error, isThere ? "the installed version" : undefined);
	}
}

function failed(error: unknown, kept: string | undefined): Outcome {
	return kept
		? { level: "warning", text: `Kept ${kept}. ${errorMessage(error)}` }
		: { level: "error", text: errorMessage(error) };
}
