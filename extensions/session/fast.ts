import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../config/record.ts";
import { reportingErrors } from "./commands/command.ts";
import type { Session } from "./session.ts";
import { subscription } from "./subscription.ts";

/** `/fast`: priority service for requests to Codex, and for no others. */
export function offerFastMode(session: Session): void {
	const { pi, minorModes } = session;
	const isCodex = ({ model }: ExtensionContext): boolean =>
		model?.provider === "openai-codex" && model.api === "openai-codex-responses";
	minorModes.register({
		name: "fast",
		description: "Priority service from Codex, at a higher price",
		isUsersAlone: true,
		prepare(on, ctx) {
			if (on && !isCodex(ctx)) throw new Error("Fast mode needs a model of the provider openai-codex.");
		},
	});
	pi.registerCommand("fast", {
		description: "Priority service from Codex, at a higher price: on or off",
		handler: reportingErrors(async (argument, ctx) =>
			(await import("./commands/minor.ts")).switchMinorMode(session, ctx, ["fast", argument]),
		),
	});

	// Pi prices a reply by the tier that it names. Codex often says "default" there, which Pi overrules only if Pi itself
	// asked for priority.
	let isUnpriced = false;
	const request = subscription(() =>
		pi.on("before_provider_request", ({ payload }, ctx) => {
			isUnpriced = minorModes.isOn("fast") && isCodex(ctx) && isRecord(payload) && payload.model === ctx.model?.id;
			return isUnpriced ? { ...(payload as object), service_tier: "priority" } : undefined;
		}),
	);
	const stream = subscription(() =>
		pi.on("provider_stream_event", ({ data }) => {
			const response = isRecord(data) && isRecord(data.response) ? data.response : {};
			if (response.usage && (response.service_tier ?? "default") !== "default") isUnpriced = false;
		}),
	);
	pi.on("message_end", ({ message }) => {
		if (!isUnpriced || message.role !== "assistant") return undefined;
		isUnpriced = false;
		const factor = message.model === "gpt-5.5" ? 2.5 : 2;
		const cost = { ...message.usage.cost };
		for (const part of ["input", "output", "cacheRead", "cacheWrite", "total"] as const) cost[part] *= factor;
		return { message: { ...message, usage: { ...message.usage, cost } } };
	});
	session.events.on("loadout", () => {
		// A child follows its parent, and is not told of a switch.
		for (const handle of [request, stream]) handle(session.child !== undefined || minorModes.isOn("fast"));
	});
}
