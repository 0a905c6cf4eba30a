import { calls } from "../../support/index.ts";

export const run = (...requests) => calls(["subagent", { action: "run", requests }]);
export const idIn = (text) => /\b[a-z]\d{6}\b/.exec(text)?.[0];
export const heard = (box) => box.model.last.users.join("\n");

export const teamMode = (config, task = {}) => ({
	"~/.po/modes.yaml": {
		default: {
			packages: [
				"read",
				"edit",
				"file-edit",
				"runner",
				"plan",
				"user-feedback",
				"method",
				{ name: "team", config },
				{ name: "task", config: task },
			],
		},
	},
});

/** Runs subagents from print mode, and resolves to what their parent is told. */
export async function delegate(box, requests, args = []) {
	box.model.script.push(run(...[requests].flat()));
	await box.request(args);
	return `${box.model.last.result}\n${heard(box)}`;
}
