import { expect, test } from "vitest";
import { fillPlaceholders } from "../../extensions/session/skill-text.ts";

test.each([
	["$ARGUMENTS", "a $1 $&", "a $1 $&"],
	["$0|$1|$ARGUMENTS[1]|$2", "'a b' don't", "a b|don't|don't|$2"],
	["\\$0 $1.50 $1,000 $HOME \\$HOME", "a b", "$0 $1.50 $1,000 $HOME \\$HOME"],
	["$file", "a b", "b"],
	["{baseDir} ${CLAUDE_SKILL_DIR} ${OTHER} ${constructor}", "", "/s /s ${OTHER} ${constructor}"],
])("%s with %j", (body, input, expected) => {
	expect(fillPlaceholders(body, input, ["issue", "file"], { CLAUDE_SKILL_DIR: "/s" })).toBe(expected);
});
