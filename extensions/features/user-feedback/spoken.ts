import type { Listener } from "../../session/features.ts";
import type { Answers, Question } from "./questions.ts";

const NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split(" ");
const ORDINALS = "first second third fourth fifth sixth".split(" ");

/** Says each question with its choices, and takes the next utterance as its answer. */
export async function askAloud(
	listener: Listener,
	questions: Question[],
	signal: AbortSignal,
): Promise<Answers | undefined> {
	const answers: Answers = [];
	for (const { question, options = [] } of questions) {
		const said = await listener.ask(
			[question, ...options.map((option, index) => `Option ${index + 1}: ${option}.`)].join(" "),
			signal,
		);
		if (said === undefined) return undefined;
		answers.push([chosen(said, options) ?? said]);
	}
	return answers;
}

/** The option that an utterance is, or is the number of. */
function chosen(said: string, options: string[]): string | undefined {
	const bare = (text: string): string =>
		text
			.toLowerCase()
			.replace(/[.!?,。]/g, "")
			.trim();
	const word = bare(said).replace(/^(?:the|option|number) | (?:one|option)$/g, "");
	return (
		options.find((option) => bare(option) === bare(said)) ??
		options.find((_, index) => [`${index + 1}`, NUMBERS[index], ORDINALS[index]].includes(word))
	);
}
