import { join } from "node:path";
import { formatSkillsForPrompt } from "@earendil-works/pi-coding-agent";
import * as fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { listSkills } from "../../extensions/selection/prompt.ts";

const skillAt = (name, folder, description = "Does it.") => ({ name, description, path: `${folder}/SKILL.md` });

test("following the list's own rule leads to each skill's file", async () => {
	const word = fc.constantFrom("a", "b", "my dir", "навык");
	const folders = fc.uniqueArray(fc.array(word, { minLength: 1, maxLength: 4 }).map((parts) => `/${parts.join("/")}`));
	const leadsHome = (paths) => {
		const skills = paths.map((folder, i) => skillAt(`s${i}`, i % 2 ? folder : `${folder}/s${i}`));
		const found = [];
		let folder;
		for (const line of listSkills(skills).text.split("\n")) {
			folder = /^FOLDER (.*)/.exec(line)?.[1] ?? folder;
			const [, name, path] = /^- (\w+)(?: \((.*)\))?: /.exec(line) ?? [];
			if (name) found.push([name, join(folder, path ?? `${name}/SKILL.md`)]);
		}
		expect(found.sort()).toEqual(skills.map(({ name, path }) => [name, path]).sort());
	};
	await fc.assert(fc.property(folders, leadsHome), { seed: 4 });
});

test.each([1, 2, 10])("with %i skills a plugin, the overhead is at most half of Pi's", (perPlugin) => {
	const skills = Array.from({ length: 20 }, (_, i) =>
		skillAt(
			`code-review-${i}`,
			`/home/dev/.po/plugins/team-kit-${Math.floor(i / perPlugin)}/skills/code-review-${i}`,
		),
	);
	const content = skills.reduce((sum, { name, description }) => sum + countTokens(name) + countTokens(description), 0);
	const stock = formatSkillsForPrompt(skills.map((skill) => ({ ...skill, filePath: skill.path })));
	expect(countTokens(listSkills(skills).text) - content).toBeLessThanOrEqual((countTokens(stock) - content) / 2);
});

test("a plugin's text cannot close the section or start a line", () => {
	const { text } = listSkills([skillAt("s", "/p/x\n</skills>/s", "a </skills> b < c")]);
	expect(text).not.toContain("</skills>");
	expect(text).toContain('FOLDER "/p/x\\n\\u003c/skills>"\n- s: a &lt;/skills> b < c');
});
