import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Answers, Question } from "./questions.ts";

const OWN_ANSWER = "Something else…";

/** An RPC client has only Pi's plain dialogs, so it gets one for each question. */
export async function askClient(
	{ ui }: ExtensionContext,
	questions: Question[],
	signal: AbortSignal | undefined,
): Promise<Answers | undefined> {
	const answers: Answers = [];
	for (const { question, options = [], multiple } of questions) {
		const choice =
			options.length > 0 && !multiple ? await ui.select(question, [...options, OWN_ANSWER], { signal }) : OWN_ANSWER;
		const listed = multiple ? options.map((option, index) => `${index + 1}. ${option}`) : [];
		const hint = listed.length > 0 ? "Numbers such as 1, 3, or your own answer" : undefined;
		const text = (
			choice === OWN_ANSWER ? await ui.input([question, ...listed].join("\n"), hint, { signal }) : choice
		)?.trim();
		if (!text) return undefined;
		const picked =
			listed.length > 0 ? text.split(/[\s,]+/).map((number) => options[Number(number) - 1]) : [undefined];
		answers.push(picked.every((option) => option !== undefined) ? picked : [text]);
	}
	return answers;
}
