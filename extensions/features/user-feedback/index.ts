import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import type { Feature } from "../../session/features.ts";
import type { Session } from "../../session/session.ts";
import { type Answers, askSchema, prepareArguments } from "./questions.ts";

type Outcome = { status: "answered"; answers: Answers } | { status: "dismissed" | "unavailable" };

const NO_ANSWER = {
	dismissed: "Dismissed: the user chose not to answer. Do not assume an answer.",
	unavailable:
		"Unavailable: no user can answer in this session. Go on only where that is safe, and say what you assumed.",
};

export default function userFeedback({ features }: Session): Feature {
	const tool: ToolDefinition<typeof askSchema, Outcome> = {
		name: "ask_user",
		label: "ask",
		description:
			"Ask the user for decisions that you cannot make yourself, and wait. They can always type their own answer.",
		parameters: askSchema,
		prepareArguments,
		exposure: "model-only",
		executionMode: "sequential",
		annotations: { readOnlyHint: true },
		renderCall: (_input, theme) => new Text(theme.fg("toolTitle", theme.bold("ask")), 0, 0),
		async execute(_id, { questions }, signal, _onUpdate, ctx) {
			const ask =
				ctx.mode === "tui" ? (await import("./dialog.ts")).askInTerminal : (await import("./client.ts")).askClient;
			const answered = new AbortController();
			const either = AbortSignal.any([answered.signal, signal ?? answered.signal]);
			const listener = features.get("voice")?.listener?.();
			const spoken = listener && (await import("./spoken.ts")).askAloud(listener, questions, either);
			// The dialog shows all the same, and stays if the microphone closes.
			const typed = ctx.hasUI && !signal?.aborted ? ask(ctx, questions, either) : undefined;
			const answers = await Promise.race([typed, spoken?.then((said) => said ?? typed) ?? typed]);
			answered.abort();
			if (!answers) {
				const status = ctx.hasUI ? "dismissed" : "unavailable";
				return { content: [{ type: "text", text: NO_ANSWER[status] }], details: { status } };
			}
			const text = questions.map(({ question }, index) =>
				[question, ...(answers[index] ?? []).map((answer) => `- ${answer}`)].join("\n"),
			);
			return {
				content: [{ type: "text", text: ["The user answered:", ...text].join("\n") }],
				details: { status: "answered", answers },
			};
		},
	};
	return { tools: [tool] };
}
