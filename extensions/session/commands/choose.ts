import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { once } from "../../catalog/once.ts";
import type { Choice } from "../../config/config.ts";
import { errorMessage } from "../../config/diagnostic.ts";
import { expandDomains } from "../../selection/domains.ts";
import type { Sources } from "../../selection/selection.ts";
import { type Meter, sum, toolboxTokens } from "../../selection/tokens.ts";
import { selectToolbox, type Toolbox } from "../../selection/toolbox.ts";
import { counted, formatTokens } from "../explanation-text.ts";
import { inert, show } from "../output.ts";
import { type Picker, pick } from "../picker.ts";
import type { Session } from "../session.ts";
import { domainItems, modeItems, profileItems, workspaceItems } from "./choices.ts";

/** Asks for one axis, and answers as the command's argument would. With no UI it only lists the choices. */
export async function choose(
	session: Session,
	axis: keyof Choice,
	ctx: ExtensionCommandContext,
): Promise<string | undefined> {
	const sources = await session.currentSources(ctx);
	const { majorMode, profile, workspace } = session.loadout.selection;
	const pickers: Record<keyof Choice, () => Picker | Promise<Picker>> = {
		majorMode: () => ({ title: "Major mode", items: modeItems(sources), selected: [majorMode] }),
		domains: () => domainPicker(session, sources, ctx),
		profile: () => ({ title: "Profile", items: profileItems(sources), selected: [profile ?? "none"] }),
		workspace: () => ({ title: "Workspace", items: workspaceItems(sources), selected: [workspace ?? "none"] }),
	};
	const picker = await pickers[axis]();
	if (picker.items.length === 0) throw new Error("No domain is defined. Add one with /po edit domains.");
	if (ctx.mode === "tui") return (await pick(ctx, picker))?.join(",").replace(/^$/, "none");

	const rows = picker.items.map(({ name, description, facts }) => {
		const notes = [description, facts?.().summary].filter(Boolean).join(" · ");
		return inert(`${picker.selected.includes(name) ? "*" : " "} ${name}  ${notes}`.trimEnd());
	});
	if (!ctx.hasUI) return void (await show(ctx, rows.join("\n")));
	if (picker.total) return ctx.ui.input([picker.title, ...rows].join("\n"), "a,b or +a or -a or none");
	const names = picker.items.map(({ name }) => name);
	return ctx.ui.select(picker.title, names);
}

async function domainPicker(session: Session, sources: Sources, ctx: ExtensionCommandContext): Promise<Picker> {
	const meter = (await import("../meter.ts")).createMeter(session, ctx);
	const weigh = (names: string[], isTotal: boolean): { summary: string; details: string[] } => {
		try {
			const toolbox = selectToolbox(sources, expandDomains(sources.config.domains, { value: names, source: "" }));
			const { skills, servers } = toolbox;
			const list = (items: { name: string }[]): string => items.map(({ name }) => name).join(", ") || "none";
			return {
				summary: summarise(meter, toolbox, isTotal),
				details: [`Skills: ${list(skills)}`, `Servers: ${list(servers)}`],
			};
		} catch (error) {
			return { summary: "has an error", details: [errorMessage(error).replace(/^.*?:\d+: /, "")] };
		}
	};
	return {
		title: "Domains",
		items: domainItems(sources).map((item) => ({ ...item, facts: once(() => weigh([item.name], false)) })),
		selected: session.loadout.selection.domains,
		total: (names) => `Total: ${weigh(names, true).summary}`,
	};
}

export function summarise(meter: Meter, toolbox: Toolbox, isTotal: boolean): string {
	const { skills, servers, commands, hooks } = toolbox;
	const cost = toolboxTokens(meter, toolbox);
	// What all servers share would drown the differences between domains, so only the total has it.
	const own = cost.skills + sum(servers.map((server) => ({ tokens: meter.server(server) })));
	const shared = cost.skills + cost.mcp - own;
	const note = isTotal && shared > 0 ? ` (${formatTokens(shared)} to reach servers)` : "";
	const open = servers.some((server) => meter.server(server) === null) ? "+" : "";
	return [
		counted(skills.length, "skill"),
		counted(servers.length, "server"),
		...(commands.length > 0 ? [counted(commands.length, "command")] : []),
		...(hooks.length > 0 ? [counted(hooks.length, "hook")] : []),
		`${formatTokens(isTotal ? own + shared : own)}${open} tokens${note}`,
	].join(" · ");
}
