import type { ExtensionContext, SessionStartEvent } from "@earendil-works/pi-coding-agent";
import type { Choice } from "../config/config.ts";
import type { Loadout } from "../selection/loadout.ts";
import { toChoice } from "../selection/selection.ts";
import { type Handoff, leaveHandoff } from "./handoff.ts";
import { environmentChoice, exitsAtStart, flagChoice } from "./launch.ts";
import { announce, announceMcpHost } from "./notices.ts";
import { fail } from "./output.ts";
import { type Session, selectionEntry } from "./session.ts";

/** Gives the session its loadout at start, on `/tree` and once trusted, and passes it on at the end. */
export function followLifecycle(session: Session, handoff: Handoff | undefined): void {
	const { pi, args } = session;
	const exits = exitsAtStart(args);

	const load = (ctx: ExtensionContext, choose: () => Partial<Choice>, mayAsk: boolean, lastGood?: Loadout) =>
		session.exclusively(async (): Promise<void> => {
			// What stays if even the wish cannot be read, so that a later switch does not fall to the default domains.
			session.chosen = { domains: { value: [], source: "an error at start-up" }, ...session.chosen };
			try {
				session.chosen = choose();
				await session.load(ctx, { mayAsk, restored: true });
			} catch (error) {
				await session.fallBack(ctx, error, lastGood);
			}
		});
	const report = (ctx: ExtensionContext): void => (session.error ? fail(ctx, session.error) : announce(session, ctx));

	pi.on("session_start", async (event, ctx) => {
		const { child } = session;
		if (child) return load(ctx, () => child.choice, false);
		const keepsLive = event.reason === "reload" || event.reason === "new";
		const lastGood = keepsLive ? handoff?.loadout : undefined;
		// In RPC mode nothing reads the client's answer yet, so the question waits for the first input.
		await load(ctx, () => startingChoice(session, event, ctx, handoff), ctx.mode === "tui" && !exits, lastGood);
		if (exits) await reportAndExit(session, ctx);
		// A /po command reports for itself, and `po init --force` has to work on files that are broken.
		if (ctx.hasUI || !args.messages[0]?.startsWith("/po ")) report(ctx);
		if (event.reason === "startup") announceMcpHost(session, ctx);
	});

	pi.on("session_tree", async (_event, ctx) => {
		const { chosen } = session;
		await load(ctx, () => storedChoice(ctx) ?? chosen, ctx.hasUI);
		if (session.error) report(ctx);
	});

	pi.on("input", async (_event, ctx) => {
		if (ctx.mode !== "rpc" || session.child || !ctx.isIdle() || !(await session.awaitsTrust(ctx))) return;
		const { chosen } = session;
		await load(ctx, () => chosen, true, session.loadout);
		report(ctx);
	});

	pi.on("before_agent_start", (_event, ctx) => {
		if (session.error && !ctx.hasUI) fail(ctx, session.error);
	});

	pi.on("session_shutdown", ({ reason }) => {
		if (reason === "quit" || session.child) return;
		leaveHandoff({
			choice: session.chosen,
			loadout: session.loadout,
			trustAnswers: session.trust.answers,
			hostMcp: session.wantsMcpHost,
			reason,
			startedHooks: session.startedHooks,
		});
	});
}

/** Ends Pi inside `session_start`, which is before its MCP client starts a server. */
async function reportAndExit(session: Session, ctx: ExtensionContext): Promise<never> {
	const headless = { ...ctx, hasUI: false, mode: "print" } as const;
	const flags = session.args.unknownFlags;
	try {
		if (flags.has("emit-mcp"))
			await (await import("./commands/emit-mcp.ts")).emitMcp(session, headless, flags.get("emit-mcp"));
		else await (await import("./commands/explain.ts")).showExplanation(session, headless, flags.has("json"));
	} catch (error) {
		fail(headless, error);
	}
	process.exit(0);
}

function startingChoice(
	{ args }: Session,
	{ reason }: SessionStartEvent,
	ctx: ExtensionContext,
	handoff: Handoff | undefined,
): Partial<Choice> {
	const inherited = environmentChoice(process.env);
	if (reason === "startup") return { ...inherited, ...storedChoice(ctx), ...flagChoice(args) };
	if (reason === "resume") return storedChoice(ctx) ?? inherited;
	return (reason === "fork" ? storedChoice(ctx) : undefined) ?? handoff?.choice ?? inherited;
}

function storedChoice(ctx: ExtensionContext): Choice | undefined {
	const stored = selectionEntry.latest(ctx);
	return stored && toChoice(stored, "stored in this session; /mode, /domains and /profile change it");
}
