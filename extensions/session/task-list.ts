import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { EntryKind } from "./entries.ts";
import type { Session } from "./session.ts";

/** Ties a session to its task graph, so that a fork goes on with the same one. */
export const taskListEntry = new EntryKind<{ id: string }>("po-tasks", 1);

/** The name of the graph that a session shares with its subagents. */
export function taskListOf({ child }: Session, ctx: ExtensionContext): string {
	return child?.subagent?.taskList ?? taskListEntry.all(ctx)[0]?.id ?? ctx.sessionManager.getSessionId();
}
