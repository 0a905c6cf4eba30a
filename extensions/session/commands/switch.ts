import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Choice } from "../../config/config.ts";
import { editDomains } from "../../selection/domains.ts";
import { parseOptional, type Sources } from "../../selection/selection.ts";
import { announce, describeSelection } from "../notices.ts";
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
			await switchTo(session, ctx, ({ domains, defaults }) => {
				const current = (session.chosen.domains ?? defaults.domains).value;
				const value = editDomains(domains, current, { value: text, source: "/domains" });
				return { domains: { value, source: "/domains" } };
			});
		}),
	});

	pi.registerCommand("profile", {
		description: "Switch the profile, or none",
		getArgumentCompletions: (word) => complete("", word, options(profileItems)),
		handler: reportingErrors(async (argument, ctx) => {
			const text = argument || (await choose("profile", ctx));
			if (text)
				await switchTo(session, ctx, () => ({ profile: { value: parseOptional(text), source: "/profile" } }));
		}),
	});
}

export async function switchWorkspace(session: Session, ctx: ExtensionCommandContext, words: string[]): Promise<void> {
	const text = words.join(" ") || (await (await import("./choose.ts")).choose(session, "workspace", ctx));
	if (text)
		await switchTo(session, ctx, () => ({ workspace: { value: parseOptional(text), source: "/po workspace" } }));
}

/** Changes some axes, all or nothing, once no turn is running. `ctx` may be stale afterwards. */
export async function switchTo(session: Session, ctx: ExtensionCommandContext, change?: Change): Promise<void> {
	if (!ctx.isIdle()) notify(ctx, "Po will switch when this turn ends.", "info");
	await untilIdle(ctx);
	const before = describeSelection(session.loadout.selection);
	await session.exclusively(async () => {
		await session.load(ctx, { change });
		session.record(ctx);
	});
	const needsHost = session.wantsMcpHost && !session.servers.hosted;
	if (needsHost || (await session.packages.needReload(session.loadout.packages, ctx.cwd))) return ctx.reload();
	const after = describeSelection(session.loadout.selection);
	if (ctx.hasUI) notify(ctx, `${after === before ? "Still" : "Now"} on ${after}`, "info");
	announce(session, ctx);
}
