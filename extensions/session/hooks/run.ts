import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { capture } from "../../../native/capture.ts";
import type { Hook } from "../../catalog/hooks.ts";
import { pluginVariables } from "../../catalog/variables.ts";
import { errorMessage } from "../../config/diagnostic.ts";
import { findPlaces } from "../../config/places.ts";
import type { Session } from "../session.ts";
import { shellCall } from "../shell.ts";
import { fillScript } from "../shell-text.ts";
import { parseReply, type Reply } from "./reply.ts";

/** Runs one hook. However it fails, that is a warning and blocks nothing. */
export async function runHook(
	session: Session,
	ctx: ExtensionContext,
	hook: Hook,
	fields: object,
	signal: AbortSignal,
): Promise<Reply> {
	try {
		const { repository } = findPlaces(ctx.cwd);
		const variables = pluginVariables(hook.plugin, repository);
		const fill = (text: string, write = ({ text: value }: { text: string }): string => value): string =>
			text.replace(/\$\{(\w+)\}|(?<!\\)\$(\w+)/g, (written, braced?: string, bare?: string) => {
				const name = braced ?? bare ?? "";
				return Object.hasOwn(variables, name) ? write({ text: variables[name] ?? "" }) : written;
			});
		const script = fillScript((slot) => (hook.args ? "" : fill(hook.command, slot)));
		const subagent = session.child?.subagent;
		const payload = {
			session_id: ctx.sessionManager.getSessionId(),
			transcript_path: ctx.sessionManager.getSessionFile() ?? "",
			cwd: ctx.cwd,
			permission_mode: "default",
			hook_event_name: hook.event,
			...(subagent && { agent_id: subagent.id, agent_type: subagent.type }),
			...fields,
		};
		const captured = await capture({
			...shellCall(session, ctx, script, hook.plugin),
			...(hook.args && { file: fill(hook.command), args: hook.args.map((arg) => fill(arg)) }),
			cwd: hook.plugin ? ctx.cwd : repository,
			input: JSON.stringify(payload),
			timeoutSeconds: hook.timeoutSeconds,
			signal,
		});
		return parseReply(hook.event, captured);
	} catch (error) {
		return signal.aborted ? {} : { warning: `${errorMessage(error)}.` };
	}
}
