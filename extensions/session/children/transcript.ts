import { existsSync } from "node:fs";
import {
	convertToLlm,
	type ExtensionContext,
	type SessionEntry,
	SessionManager,
} from "@earendil-works/pi-coding-agent";
import { oneLine } from "../figures.ts";
import { textOf } from "../messages.ts";

/** Gives a child its parent's conversation, without the parent's prompt and the calls that have no result yet. */
export function copyConversation({ sessionManager }: ExtensionContext): ReturnType<typeof convertToLlm> {
	const messages = convertToLlm(sessionManager.buildSessionProjection().messages).filter(
		({ role }) => role !== "system",
	);
	const last = messages.findLastIndex(({ role }) => role === "assistant");
	const reply = messages[last];
	const isOpen =
		reply?.role === "assistant" &&
		reply.content.some(({ type }) => type === "toolCall") &&
		messages.slice(last + 1).every(({ role }) => role === "toolResult");
	return isOpen ? messages.slice(0, last) : messages;
}

export function readTranscript(file: string | undefined): SessionEntry[] {
	return file && existsSync(file) ? SessionManager.open(file).getBranch() : [];
}

/** What was said and called, with each call and result on one line. */
export function transcriptText(entries: SessionEntry[]): string {
	return entries.flatMap(describe).filter(Boolean).join("\n");
}

function describe(entry: SessionEntry): string[] {
	const said = (content: string | Parameters<typeof textOf>[0]): string =>
		(typeof content === "string" ? content : textOf(content)).trim();
	if (entry.type === "custom_message") return entry.display ? [`> ${said(entry.content)}`] : [];
	if (entry.type !== "message") return [];
	const { message } = entry;
	if (message.role === "user") return [`> ${said(message.content)}`];
	if (message.role === "toolResult")
		return [`  ${message.isError ? "✗" : "←"} ${oneLine(textOf(message.content), 160)}`];
	if (message.role !== "assistant") return [];
	const calls = message.content.flatMap((part) =>
		part.type === "toolCall" ? `  ${part.name} ${oneLine(JSON.stringify(part.arguments), 160)}` : [],
	);
	return [said(message.content), ...calls, message.errorMessage ?? ""];
}
