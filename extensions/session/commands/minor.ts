import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { unknownName } from "../../config/names.ts";
import { inert, notify, show } from "../output.ts";
import type { Session } from "../session.ts";
import { untilIdle } from "./command.ts";

/** Lists the minor modes, or switches one: on, off, or else over. */
export async function switchMinorMode(
	session: Session,
	ctx: ExtensionCommandContext,
	[name, state]: string[],
): Promise<void> {
	const { minorModes } = session;
	if (!name)
		return show(
			ctx,
			inert(
				minorModes
					.all()
					.map((mode) => `${minorModes.isOn(mode.name) ? "*" : " "} ${mode.name.padEnd(8)} ${mode.description}`)
					.join("\n"),
			),
		);
	if (state && state !== "on" && state !== "off") throw new Error(unknownName("argument", state, ["on", "off"]));
	await untilIdle(ctx);
	await minorModes.switch(ctx, name, state ? state === "on" : !minorModes.isOn(name), "user");
	notify(
		ctx,
		`The minor mode ${name} is ${minorModes.isOn(name) ? "on" : "off"}.${minorModes.cacheNote(ctx, name)}`,
		"info",
	);
}
