import { type Static, Type } from "typebox";
import { isRecord } from "../../config/record.ts";

export const askSchema = Type.Object({
	questions: Type.Array(
		Type.Object({
			question: Type.String(),
			options: Type.Optional(Type.Array(Type.String(), { maxItems: 12 })),
			multiple: Type.Optional(Type.Boolean()),
		}),
		{ minItems: 1, maxItems: 8 },
	),
});

export type AskInput = Static<typeof askSchema>;
export type Question = AskInput["questions"][number];

/** For each question, the chosen options and any text of the user's own. */
export type Answers = string[][];

/** Takes a lone question, and options as `{label, description}`, which other agents' tools have taught models. */
export function prepareArguments(input: unknown): AskInput {
	if (!isRecord(input)) return input as AskInput;
	const label = (option: unknown): unknown =>
		isRecord(option) ? [option.label, option.description].filter(Boolean).join(": ") : option;
	const questions = [input.questions ?? input].flat().map((item) => {
		if (!isRecord(item)) return { question: item };
		const { question, options, multiSelect, multiple = multiSelect } = item;
		return {
			question,
			options: Array.isArray(options) ? [...new Set(options.map(label))] : (options ?? []),
			multiple: multiple ?? false,
		};
	});
	return { questions } as AskInput;
}
