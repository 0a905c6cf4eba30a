import type { Parent } from "../../session/children/anchor.ts";
import { required } from "../../session/parameters.ts";
import { listing } from "./command.ts";
import type { WorkflowInput } from "./index.ts";
import { findFile } from "./launch.ts";
import { summaryForModel } from "./report.ts";
import type { Runs } from "./runs.ts";

export async function act(parent: Parent, runs: Runs, { action, name, prompt, id }: WorkflowInput): Promise<string> {
	const stage = await runs.stageOf(parent);
	const { config } = stage.sources;
	if (action === "list") return listing(config);
	const state = action === "run" ? undefined : await runs.find(parent.ctx.cwd, id);
	if (!state || action === "resume") {
		const order = state
			? { folder: state.folder }
			: { file: findFile(config, required(name, "name", action)), prompt };
		const { run } = await runs.start(parent, stage, order, { tellsModel: true });
		return `Started run ${run.state.header.id}. Its result comes as a message. To wait, end your turn.`;
	}
	if (action === "stop") await runs.stop(state);
	runs.untold.delete(state.header.id);
	return summaryForModel(state);
}
