import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Choice } from "../../config/config.ts";
import { editDomains } from "../../selection/domains.ts";
import { parseProfile, type Sources } from "../../selection/selection.ts";
import { announce, describeSelection, withTrustHint } from "../notices.ts";
import { notify } from "../output.ts";
import type { PickerItem } from "../picker.ts";
import type { Change, Session } from "../session.ts";
import { aliasItems, domainItems, modeItems, profileItems } from "./choices.ts";
import { complete, reportingErrors, untilIdle } from "./command.ts";

export function registerSwitchCommands(session: Session): void {
	const { pi } = session;
	const options = (items: (sources: Sources) => PickerItem[]): PickerItem[] =>
		session.sources ? items(session.sources) : [];
	const choose = async (axis: keyof Choice, ctx: ExtensionCommandContext): Promise<string | undefined> =>
		(await import("./choose.ts")).choose(session, axis, ctx);

	pi.registerCommand("mode", {
		description: "Switch the major mode",
		getArgumentCompletions: (word) => complete("", word, options(modeItems)),
		handler: reportingErrors(async (argument, ctx) => {
			const value = argument || (await choose("majorMode", ctx));
			if (value) await switchTo(session, ctx, () => ({ majorMode: { value, source: "/mode" } }));
		}),
	});

	pi.registerCommand("domains", {
		description: "Switch domains: a,b or +a or -a or none",
		getArgumentCompletions: (argument) => {
			const [, head = "", sign, word = ""] = /^((?:.*[\s,])?([+-]?))(.*)$/s.exec(argument) ?? [];
			const on = session.loadout.selection.domains;
			const domains = options(domainItems).filter(({ name }) => !sign || on.includes(name) === (sign === "-"));
			const none = head ? [] : [{ name: "none", description: "No skills and no servers" }];
			return complete(head, word, [...domains, ...options(aliasItems), ...none]);
		},
		handler: reportingErrors(async (argument, ctx) => {
			const text = argument || (await choose("domains", ctx));
			if (!text) return;
			await switchTo(session, ctx, ({ domains }) => {
				const value = editDomains(domains, session.loadout.selection.domains, { value: text, source: "/domains" });
				return { domains: { value, source: "/domains" } };
			});
		}),
	});

	pi.registerCommand("profile", {
		description: "Switch the profile, or none",
		getArgumentCompletions: (word) => complete("", word, options(profileItems)),
		handler: reportingErrors(async (argument, ctx) => {
			const text = argument || (await choose("profile", ctx));
			if (text) await switchTo(session, ctx, () => ({ profile: { value: parseProfile(text), source: "/profile" } }));
		}),
	});
}

/**
 * Changes some axes, all or nothing, once no turn is running. Unless `pinned`, the axes that the user never chose
 * follow the files' defaults again. `ctx` may be stale afterwards.
 */
export async function switchTo(
	session: Session,
	ctx: ExtensionCommandContext,
	change: Change,
	{ pinned = true } = {},
): Promise<void> {
	if (!ctx.isIdle()) notify(ctx, "Po will switch when this turn ends.", "info");
	await untilIdle(ctx);
	await session.exclusively(async () => {
		const plan = await session
			.plan(ctx, (config) => ({ ...session.chosen, ...change(config) }), {
				kept: pinned ? session.liveChoice() : {},
			})
			.catch((error) => Promise.reject(withTrustHint(session, error)));
		session.apply(ctx, plan);
		session.record(ctx);
	});
	if (session.wantsMcpHost && !session.servers.hosted) return ctx.reload();
	if (ctx.hasUI) notify(ctx, `Now on ${describeSelection(session.loadout.selection)}`, "info");
	announce(session, ctx);
}
