import { basename } from "node:path";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { unknownName } from "../../config/names.ts";
import { readPrompt } from "../../config/pack.ts";
import { toChoice } from "../../selection/selection.ts";
import type { Anchor } from "../../session/children/anchor.ts";
import { Child, type Outcome } from "../../session/children/child.ts";
import { chooseModels } from "../../session/children/model-policy.ts";
import type { Calendar, Event, Occurrence } from "./events.ts";
import { stageIn } from "./stage.ts";

/** Does what an event is for. It fills in the occurrence's cost and file. */
export async function fire(
	anchor: Anchor,
	calendar: Calendar,
	event: Event,
	occurrence: Occurrence,
	signal: AbortSignal,
): Promise<Outcome> {
	const parent = await anchor.live(signal);
	const { session, ctx } = parent;
	const stage = {
		...(await stageIn(parent, anchor, event.folder)),
		choice: toChoice(event.selection, `event ${event.id}`),
		model: event.model,
	};
	if (event.trusted && !stage.sources.config.trusted)
		throw new Error(`${event.folder} is no longer trusted. Run /po trust there.`);
	if (event.workflow) {
		const { workflows } = await session.features.require(session, ctx, "workflow");
		return (workflows as NonNullable<typeof workflows>).run(ctx, stage, event.workflow, event.prompt ?? "", signal);
	}
	const transcript = SessionManager.create(event.folder, calendar.path(event));
	occurrence.file = basename(transcript.getSessionFile() ?? "");
	const needsModel = !event.action || event.model;
	const spec = {
		...stage,
		label: event.name,
		instructions: readPrompt("event"),
		models: needsModel ? chooseModels(parent, { model: event.model ?? "inherit" }) : [],
		transcript,
		signal,
		onUsage({ cost }: { cost: { total: number } }) {
			occurrence.cost = (occurrence.cost ?? 0) + cost.total;
		},
	};
	return Child.run(anchor, spec, async (child) => {
		if (!event.action) return child.prompt(event.prompt ?? "");
		const { actions } = child.session;
		const action = actions.get(event.action);
		if (!action) throw new Error(unknownName("action", event.action, actions.keys()));
		const prompt = async (text: string): Promise<string> => {
			const { output, error } = await child.prompt(text);
			if (error) throw new Error(error);
			return output;
		};
		return { output: String((await action.run({ input: event.input, ctx: child.ctx, signal, prompt })) ?? "") };
	});
}
