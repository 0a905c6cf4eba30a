import { replaceControlCharacters } from "@earendil-works/pi-tui";
import type { RunRecord } from "./records.ts";

const MAX_LEFTOVERS_NAMED = 5;

export function stateOf({ exit, stopReason, startedAt, interactive }: RunRecord): string {
	const seconds = Math.round(((exit?.at ?? Date.now()) - startedAt) / 1000);
	const time = seconds < 120 ? `${seconds}s` : `${Math.round(seconds / 60)}m`;
	if (!exit) return `running for ${time}${interactive ? ", interactive" : ""}`;
	return `${stopReason ?? `exited with code ${exit.code}`} after ${time}`;
}

export function shortCommand({ command }: RunRecord): string {
	const line = replaceControlCharacters(command.trim());
	return line.length > 80 ? `${line.slice(0, 79).toWellFormed()}…` : line;
}

export function leftoversOf({ leftovers }: RunRecord): string {
	const named = leftovers.slice(0, MAX_LEFTOVERS_NAMED).map(({ pid, command }) => `${command} (pid ${pid})`);
	const more = leftovers.length - named.length;
	return replaceControlCharacters([...named, ...(more > 0 ? [`${more} more`] : [])].join(", "));
}

export function listRow(record: RunRecord, state = stateOf(record)): string {
	const left = record.leftovers.length > 0 ? `; left running: ${leftoversOf(record)}` : "";
	return `${record.id}  ${state}  ${shortCommand(record)}${left}`;
}
