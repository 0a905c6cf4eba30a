import { setImmediate as nextTurn } from "node:timers/promises";
import { attempt } from "../../config/diagnostic.ts";
import { selectToolbox } from "../../selection/toolbox.ts";
import type { Parent } from "../../session/children/anchor.ts";
import { CATEGORIES, type Policy } from "../../session/children/model-policy.ts";
import { readTranscript, transcriptText } from "../../session/children/transcript.ts";
import { oneLine } from "../../session/figures.ts";
import { modelName } from "../../session/models.ts";
import { required } from "../../session/parameters.ts";
import { listRow, resultOf } from "./report.ts";
import type { Run } from "./run.ts";
import type { SubagentInput } from "./schemas.ts";
import type { Team } from "./team.ts";

const RECENT_LINES = 12;
const MAX_LISTED = 40;

export async function act(
	parent: Parent,
	team: Team,
	{ action, requests, id, message }: SubagentInput,
): Promise<string> {
	if (action === "agents") return describeChoices(parent);
	if (action === "run") return started(await team.start(parent, required(requests, "requests", action)));
	if (action === "status" && !id)
		return team.list().slice(-MAX_LISTED).map(listRow).join("\n") || "There are no subagents.";
	const run = team.find(required(id, "id", action));
	if (action === "restore") return started([await team.restore(parent, run.id, message)]);
	if (action === "steer") {
		team.findLive(run.id).line.post("child", { kind: "steer", text: required(message, "message", action) });
		return "It gets the message after its current step.";
	}
	if (action === "stop" && run.isOpen) {
		// This call tells the end, so no message may.
		team.findLive(run.id).record.told = true;
		await team.stop(run, "the parent");
	}
	if (run.isOpen)
		return [
			listRow(run),
			...transcriptOf(run)
				.split("\n")
				.slice(-RECENT_LINES)
				.map((line) => oneLine(line, 200)),
		].join("\n");
	team.update(run, { told: true });
	return resultOf(run);
}

export function transcriptOf({ transcript, record }: Run): string {
	return transcriptText(transcript?.getBranch() ?? readTranscript(record.file));
}

async function started(runs: Run[]): Promise<string> {
	// One turn to build the children's requests and one to send them. Building the parent's next would hold them up.
	await nextTurn();
	await nextTurn();
	const lines = runs.map(({ id, record }) => `Started ${id} (${record.name}, ${record.model}).`);
	return [...lines, "Each result comes as a message. To wait, end your turn."].join("\n");
}

function describeChoices({ session, ctx }: Parent): string {
	const { sources, loadout } = session;
	if (!sources) throw session.error;
	const { categories = {} }: Policy = session.featureConfig("team");
	const domains = [...sources.config.domains.byName.values()].map((domain) => {
		const isOn = loadout.selection.domains.includes(domain.name);
		const agents = isOn ? [] : (attempt([], "", () => selectToolbox(sources, [domain]).agents) ?? []);
		const more = agents.length > 0 ? ` Agents: ${agents.map(({ name }) => name).join(", ")}.` : "";
		return `- ${domain.name}${isOn ? " (yours)" : ""}: ${oneLine(domain.description ?? "", 200)}${more}`;
	});
	const models = ctx.modelRegistry.getAvailable().map(modelName);
	const tasks = new Set([...CATEGORIES, ...Object.keys(categories)].map((name) => `task:${name}`));
	return [
		loadout.agents.length > 0 ? "Agents:" : "Your domains have no agents. Leave agent out for a plain delegate.",
		...loadout.agents.map(({ name, description }) => `- ${name}: ${oneLine(description, 300)}`),
		"Domains:",
		...domains,
		`Profiles: ${
			sources.catalog
				.profiles()
				.items.map(({ name }) => name)
				.join(", ") || "none"
		}`,
		`Models: ${[...tasks, ...models.slice(0, MAX_LISTED)].join(", ")}${models.length > MAX_LISTED ? ", and more" : ""}`,
	].join("\n");
}
