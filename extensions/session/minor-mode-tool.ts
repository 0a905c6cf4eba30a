import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import type { Session } from "./session.ts";
import { type ToolOffer, textResult } from "./tools.ts";

const parameters = Type.Object({ name: Type.String(), on: Type.Boolean() });

/** The model's switch, if there is a minor mode that it may use. */
export function minorModeOffers({ minorModes, child }: Session): ToolOffer[] {
	const modes = minorModes.all().filter(({ isUsersAlone }) => !isUsersAlone);
	if (modes.length === 0 || child) return [];
	const tool: ToolDefinition<typeof parameters, undefined> = {
		name: "minor_mode",
		label: "minor mode",
		description: ["Turn a mode on or off.", ...modes.map(({ name, description }) => `${name}: ${description}.`)].join(
			" ",
		),
		parameters,
		exposure: "model-only",
		executionMode: "sequential",
		annotations: { readOnlyHint: true },
		async execute(_id, { name: typed, on }, _signal, _onUpdate, ctx) {
			const name = typed.trim().toLowerCase();
			await minorModes.switch(ctx, name, on, "model");
			// The system prompt changes only with the next run.
			return textResult(
				on ? `The ${name} mode is on.\n${minorModes.promptOf(name)}`.trim() : `The ${name} mode is off.`,
			);
		},
	};
	return [{ tool, purpose: "the model's switch for minor modes" }];
}
