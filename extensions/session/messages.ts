import type { ExtensionContext, SessionMessageEntry } from "@earendil-works/pi-coding-agent";

type Reply = Extract<SessionMessageEntry["message"], { role: "assistant" }>;

export function hasMessages({ sessionManager }: ExtensionContext): boolean {
	return sessionManager.getBranch().some(({ type }) => type === "message");
}

export function lastReply({ sessionManager }: ExtensionContext): Reply | undefined {
	const messages = sessionManager.getBranch().flatMap((entry) => (entry.type === "message" ? [entry.message] : []));
	return messages.findLast((message) => message.role === "assistant");
}

export function textOf(content: readonly { type: string; text?: string }[] = []): string {
	return content.map(({ type, text }) => (type === "text" ? text : "")).join("");
}
