import { readFileSync, statSync } from "node:fs";
import type { Theme } from "@earendil-works/pi-coding-agent";
import { Container, getCapabilities, getImageDimensions, Image, Text } from "@earendil-works/pi-tui";
import { attempt } from "../config/diagnostic.ts";
import { EntryKind } from "./entries.ts";
import { inert } from "./output.ts";
import type { Session } from "./session.ts";

const labelEntry = new EntryKind<{ name: string; icon?: string }>("po-persona", 1);

const ICON_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MAX_ICON_BYTES = 256 * 1024;

/** Puts the persona's name above each reply. It is stored with the reply, so a later switch does not change it. */
export function labelReplies(session: Session): void {
	const { pi } = session;
	let labelled = false;

	pi.on("agent_settled", () => {
		labelled = false;
	});

	pi.on("message_start", ({ message }) => {
		if (message.role === "user") labelled = false;
		const identity = session.loadout.profile?.identity;
		if (message.role !== "assistant" || labelled || !identity) return;
		labelled = true;
		labelEntry.append(pi, { name: identity.name, icon: identity.icon });
	});

	pi.registerEntryRenderer(labelEntry.type, (entry, _options, theme) => {
		const { name, icon } = labelEntry.read(entry);
		const label = new Container();
		const image = icon && getCapabilities().images && attempt([], icon, () => readIcon(icon, theme));
		if (image) label.addChild(image);
		label.addChild(new Text(theme.bold(theme.fg("accent", inert(name))), 1, 0));
		return label;
	});
}

function readIcon(path: string, theme: Theme): Image | undefined {
	const stats = statSync(path);
	if (!stats.isFile() || stats.size > MAX_ICON_BYTES) return undefined;
	const data = readFileSync(path, "base64");
	const type = ICON_TYPES.find((candidate) => getImageDimensions(data, candidate));
	const fallbackColor = (text: string): string => theme.fg("dim", text);
	return type ? new Image(data, type, { fallbackColor }, { maxWidthCells: 4, maxHeightCells: 2 }) : undefined;
}
