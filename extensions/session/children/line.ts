import { EventEmitter } from "node:events";

export type End = "parent" | "child";

export interface Note {
	kind: "message" | "question" | "reply" | "steer";
	text: string;
	/** Of a question, and of the reply to it. */
	requestId?: string;
}

const MAX_UNREAD = 100;

/** The messages between a parent and one subagent. */
export class Line extends EventEmitter<{ change: [] }> {
	/** What each end has yet to be told. */
	readonly inbox: Record<End, Note[]> = { parent: [], child: [] };
	/** The questions that each end has yet to answer, by their IDs. */
	readonly open: Record<End, Map<string, string>> = { parent: new Map(), child: new Map() };
	private readonly id: string;
	private asked = 0;

	constructor(id: string) {
		super();
		this.id = id;
	}

	post(to: End, note: Note): void {
		if (this.inbox[to].length >= MAX_UNREAD) throw new Error(`${MAX_UNREAD} messages are still unread there.`);
		this.inbox[to].push(note);
		this.emit("change");
	}

	ask(to: End, text: string): string {
		const requestId = `${this.id}.${++this.asked}`;
		this.post(to, { kind: "question", text, requestId });
		this.open[to].set(requestId, text);
		this.emit("change");
		return requestId;
	}

	reply(from: End, requestId: string, text: string): void {
		this.post(from === "parent" ? "child" : "parent", { kind: "reply", text, requestId });
		this.open[from].delete(requestId);
	}
}
