import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { inert } from "../../session/output.ts";

/** Pi sorts the footer by key and cuts its end, and this must always show. */
const FOOTER_KEY = "0-microphone";

export function showMicrophone({ ui, mode }: ExtensionContext, state: string | undefined): void {
	const text = state && `● mic: ${inert(state)}`;
	ui.setStatus(FOOTER_KEY, text && mode === "tui" ? ui.theme.fg("error", text) : text);
}
