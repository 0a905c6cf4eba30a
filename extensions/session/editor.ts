import { spawn } from "node:child_process";
import { once } from "node:events";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Container } from "@earendil-works/pi-tui";
import { readLayers } from "../config/files.ts";
import { findPlaces } from "../config/places.ts";
import { personalPiSettings } from "./mcp-client.ts";
import type { Session } from "./session.ts";

/** Lends the terminal to the user's editor until it exits. */
export async function openInEditor(session: Session, ctx: ExtensionContext, path: string): Promise<void> {
	// The file to be mended may be config.yaml itself.
	const settings = await readLayers("config", findPlaces(ctx.cwd), false).then(
		([personal]) => personal.data,
		() => session.sources?.config.settings,
	);
	const command = settings?.editor?.command ?? personalPiSettings().getExternalEditorCommand();
	const outcome = await ctx.ui.custom<unknown>((tui, _theme, _keys, done) => {
		tui.stop();
		// The path is an argument of the shell, never a part of its script.
		const editor = spawn("sh", ["-c", `${command} "$1"`, "sh", path], { stdio: "inherit" });
		void once(editor, "exit")
			.then(([code, signal]) => code ?? signal, String)
			.then((result) => {
				tui.start();
				tui.requestRender(true);
				done(result);
			});
		return new Container();
	});
	if (outcome !== 0)
		throw new Error(`The editor "${command}" ended with ${outcome}. Set editor.command in config.yaml.`);
}
