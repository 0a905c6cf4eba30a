import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Diagnostic } from "../config/diagnostic.ts";
import { distinct } from "../selection/loadout.ts";
import type { Selection } from "../selection/selection.ts";
import { BUILTIN_OFF, hasConfigFiles } from "./mcp-client.ts";
import { inert, notify } from "./output.ts";
import type { Session } from "./session.ts";
import { HOW_TO_TRUST } from "./trust.ts";

const MAX_SHOWN = 5;

/** All that keeps the session from being what its files say. */
export function allDiagnostics(session: Session): Diagnostic[] {
	const { loadout, sources, servers, problems } = session;
	const all = distinct([...loadout.diagnostics, ...problems]);
	if (!sources) return all;
	const { places, trusted } = sources.config;
	const skipped = [...(places.local && !trusted ? [".po"] : []), ...loadout.withheld];
	if (skipped.length > 0) {
		const message = `Not trusted, so Po skipped: ${skipped.join(", ")}. ${HOW_TO_TRUST}`;
		all.unshift({ source: places.repository, message });
	}
	if (servers.client() === "other" && hasConfigFiles(places.repository)) {
		all.push({ source: "/mcp", message: "Another extension is the MCP client. Po cannot scope that one's servers." });
	}
	if (session.wantsMcpHost && !servers.hosted) {
		all.push({ source: "mcp.json", message: "Pi has started its own servers. /reload puts them under Po." });
	}
	return all;
}

export function announce(session: Session, ctx: ExtensionContext): void {
	const lines = allDiagnostics(session).map(({ source, message }) => `${source}: ${message}`);
	if (lines.length > MAX_SHOWN)
		lines.splice(MAX_SHOWN, Infinity, `${lines.length - MAX_SHOWN} more: see /po explain.`);
	if (lines.length > 0) notify(ctx, lines.join("\n"));
}

export function announceMcpHost({ pi, servers }: Session, ctx: ExtensionContext): void {
	if (!servers.hosted || !ctx.hasUI || pi.getSettings().extensions?.includes(BUILTIN_OFF)) return;
	const remedy = hasConfigFiles(ctx.cwd) ? " /po host-mcp ends Pi's warning about that." : "";
	notify(ctx, `Po runs Pi's MCP client itself, to start only the selected servers.${remedy}`, "info");
}

export function describeSelection({ majorMode, domains, profile, workspace }: Selection): string {
	return inert(
		[majorMode, domains.join(", ") || "no domains", profile ?? [], workspace ? `in ${workspace}` : []]
			.flat()
			.join(" · "),
	);
}

export function showInFooter(session: Session): void {
	session.events.on("loadout", (ctx) => {
		if (!ctx.hasUI) return;
		const notes = [
			...session.minorModes.on(),
			session.args.noMcp && "no MCP",
			session.error && "error, see /po explain",
		].filter(Boolean);
		const text = [`po: ${describeSelection(session.loadout.selection)}`, ...notes].join(" · ");
		ctx.ui.setStatus("po", ctx.mode === "tui" ? ctx.ui.theme.fg(session.error ? "error" : "dim", text) : text);
	});
}
