import { distance } from "fastest-levenshtein";

export const BRIEF_CHARACTERS = 320;

/** An engine's output without its notes on other sounds, such as [BLANK_AUDIO] or (music). */
export function spokenWords(output: string): string {
	const text = output
		.replace(/(?<!\S)\[[\p{L}_ ]{3,40}\](?!\S)|^ *[(*][\p{L} ]+[)*] *$|♪/gmu, " ")
		.replace(/[\s\p{Cc}]+/gu, " ")
		.trim();
	return /[\p{L}\p{N}]/u.test(text) ? text : "";
}

/** For comparing speech, whose case, spacing and punctuation are the engine's guess. */
function letters(text: string): string {
	return text.toLowerCase().replace(/[^\p{L}\p{M}\p{N}]/gu, "");
}

/** What follows the first of `phrases` that `text` starts with. */
export function afterPhrase(text: string, phrases: readonly string[]): string | undefined {
	const wanted = phrases.map(letters);
	for (const { index, segment, isWordLike } of new Intl.Segmenter(undefined, { granularity: "word" }).segment(
		text.slice(0, 200),
	)) {
		const end = index + segment.length;
		if (isWordLike && wanted.includes(letters(text.slice(0, end))))
			return text.slice(end).replace(/^[\s\p{P}]+/u, "");
	}
	return undefined;
}

/** What comes before a last sentence that is one of `phrases`. Inside a sentence, the same words mean something else. */
export function beforePhrase(text: string, phrases: readonly string[]): string | undefined {
	const sentences = text.split(/(?<=[.!?。！？])/u).filter((sentence) => letters(sentence));
	return phrases.some((phrase) => letters(phrase) === letters(sentences.at(-1) ?? ""))
		? sentences.slice(0, -1).join("").trim()
		: undefined;
}

/** Whether `corrected` only mends how `heard` was spelt: it is close, with the same numbers and negations. */
export function isMending(heard: string, corrected: string): boolean {
	const pivots = (text: string): string =>
		text
			.toLowerCase()
			.match(
				/\d+|\b(?:not?|never|without|cannot|zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand)\b|\b(?:dis|un)(?=\w{3})|n['’]t\b/g,
			)
			?.join() ?? "";
	return (
		distance(letters(heard), letters(corrected)) <= Math.max(2, letters(heard).length / 4) &&
		pivots(heard) === pivots(corrected)
	);
}

/** Markdown as something to say. */
export function speakable(markdown: string): string {
	return (
		markdown
			.replace(/^ *(```|~~~).*?(?:^ *\1|$(?!.))/gms, " ")
			.replace(/!?\[([^[\]]*)\]\([^()]*\)/g, "$1")
			.replace(/\bhttps?:\/\/\S+/g, "a link")
			.replace(/^ *(?:#+|[-*+>]|\d+\.) +|^[ |:-]+$/gm, "")
			.replace(/(?<=[\p{L}\p{N}])\n\s*(?=\p{Lu})/gu, ". ")
			// Speech engines read commands in double brackets.
			.replace(/[*`~]|\[\[|\]\]/g, "")
			.replace(/[\s\p{Cc}|_]+/gu, " ")
			.trim()
	);
}

/** The whole sentences that fit in a brief, or else the words. */
export function brief(text: string): string {
	if (text.length <= BRIEF_CHARACTERS) return text;
	const head = text.slice(0, BRIEF_CHARACTERS + 1);
	return (
		(/^.*(?:[.!?](?= )|[。！？](?=.))/u.exec(head) ?? /^.*(?= )/u.exec(head))?.[0] ?? head.slice(0, -1).toWellFormed()
	);
}
