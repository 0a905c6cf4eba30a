import { replaceControlCharacters } from "@earendil-works/pi-tui";
import { formatDuration, oneLine } from "../../session/figures.ts";
import type { RunRecord } from "./records.ts";

const MAX_LEFTOVERS_NAMED = 5;

export function stateOf({ exit, stopReason, startedAt, interactive }: RunRecord): string {
	const time = formatDuration((exit?.at ?? Date.now()) - startedAt);
	if (!exit) return `running for ${time}${interactive ? ", interactive" : ""}`;
	return `${stopReason ?? `exited with code ${exit.code}`} after ${time}`;
}

export function leftoversOf({ leftovers }: RunRecord): string {
	const named = leftovers.slice(0, MAX_LEFTOVERS_NAMED).map(({ pid, command }) => `${command} (pid ${pid})`);
	const more = leftovers.length - named.length;
	return replaceControlCharacters([...named, ...(more > 0 ? [`${more} more`] : [])].join(", "));
}

export function listRow(record: RunRecord, state = stateOf(record)): string {
	const left = record.leftovers.length > 0 ? `; left running: ${leftoversOf(record)}` : "";
	return `${record.id}  ${state}  ${oneLine(record.command)}${left}`;
}
