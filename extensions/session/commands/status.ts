import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { findPlaces } from "../../config/places.ts";
import { counted } from "../explanation-text.ts";
import { allDiagnostics } from "../notices.ts";
import { inert, show } from "../output.ts";
import type { Session } from "../session.ts";

export async function showStatus(session: Session, ctx: ExtensionContext): Promise<void> {
	if (session.error) throw session.error;
	const { selection, trusted, skills, commands, hooks, servers, packages } = session.refreshed();
	const { repository, local } = findPlaces(ctx.cwd);
	const loaded = {
		skill: skills,
		command: commands,
		hook: hooks.filter(({ obstacle }) => !obstacle),
		server: servers,
		package: packages.filter(({ name }) => session.packages.isLoaded(name)),
	};
	const problems = allDiagnostics(session).length;
	const rows = [
		["Repository", `${repository}${trusted ? " (trusted)" : local ? " (not trusted)" : ""}`],
		["Workspace", selection.workspace],
		["Mode", selection.majorMode],
		["Minor modes", session.minorModes.on().join(", ")],
		["Domains", selection.domains.join(", ")],
		["Profile", selection.profile],
		// The `po` program runs without Pi's skills and servers, and would count too few.
		...(session.args.noExtensions
			? []
			: [
					[
						"Loaded",
						Object.entries(loaded)
							.map(([noun, { length }]) => counted(length, noun))
							.join(", "),
					],
				]),
		...(problems > 0 ? [["Problems", `${problems}. See /po doctor.`]] : []),
	];
	await show(ctx, inert(rows.map(([label, value]) => `${label?.padEnd(13)}${value || "none"}`).join("\n")));
}
