import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { Check } from "typebox/value";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { FILE_NAMES, starterPath } from "../../extensions/config/files.ts";
import { jsonSchema, schemas } from "../../extensions/config/schema/index.ts";
import { ROOT, sandbox } from "../support/index.ts";

const published = (name) => readFileSync(join(ROOT, `schemas/${name}.json`), "utf8");

test.each(Object.keys(schemas))("schemas/%s.json is current (npm run schemas)", (name) => {
	expect(published(name)).toBe(jsonSchema(schemas[name]));
});

test.each(FILE_NAMES)("the starter %s.yaml fits its schema", (name) => {
	expect(schemas[name].safeParse(parse(readFileSync(starterPath(name), "utf8"))).error).toBeUndefined();
});

test.each(Object.keys(schemas))("zod and the JSON Schema accept the same %s files", async (name) => {
	const json = JSON.parse(published(name));
	const junk = fc.constantFrom(null, "", "x", "a b", "none", 0, 0.5, 2000, true, [], ["x"], {}, { x: "y" });
	const near = (schema) => {
		const options = schema.anyOf ?? schema.oneOf;
		if (options) return fc.oneof(...options.map(near));
		if (schema.enum || schema.const) return fc.constantFrom(...(schema.enum ?? [schema.const]));
		const slip = (inner) => fc.oneof({ arbitrary: near(inner), weight: 6 }, junk);
		if (schema.items) return fc.array(slip(schema.items), { maxLength: 2 });
		if (schema.properties) {
			const fields = Object.entries(schema.properties).map(([key, inner]) => [key, slip(inner)]);
			return fc.record(Object.fromEntries(fields), { requiredKeys: schema.required ?? [] });
		}
		const key = fc.constantFrom("a", "B_1", "-a", "none");
		if (schema.additionalProperties) return fc.dictionary(key, slip(schema.additionalProperties), { maxKeys: 2 });
		return schema.type === "string" ? fc.constant("x") : junk;
	};
	const agree = (data) => Check(json, data) === schemas[name].safeParse(data).success;
	await fc.assert(fc.property(near(json), agree), { seed: 1, numRuns: 500 });
});

test.each([
	[
		"config",
		"projectTrust: alwys",
		':1: projectTrust: Unknown value "alwys". Did you mean "always"? Allowed: ask, always, never.',
	],
	[
		"config",
		"modes:\n  autocompact:\n    thresholds: {pass1: 2}",
		":3: modes.autocompact.thresholds.pass1: expected at most 0.99, found 2.",
	],
	[
		"modes",
		"default:\n  packages:\n    - name: x\n      confg: {}",
		':4: Unknown key "confg". Did you mean "config"? Allowed: name, optional, config.',
	],
	[
		"modes",
		"default:\n  packages:\n    - @scope/x",
		":3: Invalid YAML: a value that starts with @, % or ` needs quotes.",
	],
	["domains", "domains:\n  a:\n    plugins: x", ':3: domains.a.plugins: expected a list, found "x".'],
	[
		"domains",
		"domains:\n  a:\n    plugins:\n      - name: x\n        skills:\n",
		":5: domains.a.plugins.0.skills: expected a list, found nothing.",
	],
	[
		"domains",
		"domains:\n  a:\n    sharedSkills: yes",
		':3: domains.a.sharedSkills: expected true or false or a list, found "yes".',
	],
	["domains", "domains:\n  my domain: {}", ":2: domains.my domain: expected a name without spaces"],
	[
		"domains",
		"domains:\n  a:\n    mcp:\n      servers: [*]",
		":4: Invalid YAML: a value that starts with * needs quotes",
	],
	["domains", "domains:\n  a: {}\n  a: {}", ":3: Invalid YAML: Map keys must be unique"],
	["domains", "domains:\n\ta: {}", ":2: Invalid YAML: Tabs"],
	["domains", "domains: {a: {}}\naliases: {a: [a]}", ':2: "a" is both an alias and a domain.'],
	[
		"domains",
		"plugins:\n  entries:\n    x: {source: gthub}",
		':3: plugins.entries.x.source: Unknown value "gthub". Did you mean "github"?',
	],
	[
		"domains",
		"domains:\n  a:\n    sharedSkills: [*-review]",
		":3: Invalid YAML: a value that starts with * needs quotes",
	],
	[
		"domains",
		"domains:\n  a:\n    sharedSkills: ['!x']",
		":3: domains.a.sharedSkills.0: expected a name or a * pattern (there is no negation)",
	],
	["domains", "- a", ":1: The file: expected a mapping, found a list."],
	["profiles", "profiles:\n  root: [a]", ':2: Unknown key "root". Did you mean "roots"?'],
	["profiles", "profiles:\n  entires:\n    a: {persona: x}", ':2: Unknown key "entires". Did you mean "entries"?'],
	[
		"profiles",
		"profiles:\n  entries:\n    a:\n      persona: x\n      env: {PORT: 80}",
		":5: profiles.entries.a.env.PORT: expected text in quotes, found a number.",
	],
	["profiles", Buffer.from("\ufeffprofiles: {}", "utf16le"), ": The file is not UTF-8 text."],
	["profiles", `# ${"x".repeat(2 ** 20)}`, ": The file has 1048578 bytes; the limit is 1048576."],
])("mistake %#, in %s.yaml, is named with its line", async (name, text, message) => {
	const box = await sandbox({ [`~/.po/${name}.yaml`]: text });
	await expect(box.config()).rejects.toThrow(box.path(`~/.po/${name}.yaml`) + message);
});

test("an alias bomb is refused", async () => {
	const levels = Array.from({ length: 12 }, (_, i) => `l${i + 1}: &l${i + 1} [${Array(9).fill(`*l${i}`)}]`);
	const box = await sandbox({ "~/.po/modes.yaml": ["l0: &l0 [x]", ...levels].join("\n") });
	await expect(box.config()).rejects.toThrow(/modes\.yaml: Excessive alias count/);
});

test("a dangling link or a .yml name is an error, never the starter", async () => {
	const box = await sandbox({ "~/.po/domains.yml": "" });
	await expect(box.config()).rejects.toThrow("Rename it to domains.yaml");
	symlinkSync("gone", box.path("~/.po/domains.yaml"));
	await expect(box.config()).rejects.toThrow(/domains\.yaml: ENOENT/);
});

test.each([
	["a BOM and CRLF", "\ufeffdomains:\r\n  обзор:\r\n    description: 評論\r\n"],
	["a document marker and merge keys", "---\ndomains:\n  обзор:\n    <<: { description: 評論 }\naliases:\n"],
])("a file with %s reads like a clean one", async (_name, text) => {
	const { domains } = await (await sandbox({ "~/.po/domains.yaml": text })).config();
	expect(domains.byName.get("обзор").description).toBe("評論");
});

test.each(["", "# only a comment\n", "\n\n"])("files of %j select nothing", async (text) => {
	const box = await sandbox(Object.fromEntries(Object.keys(schemas).map((name) => [`~/.po/${name}.yaml`, text])));
	expect((await box.loadout()).selection).toEqual({
		majorMode: "copilot",
		domains: [],
		profile: null,
		workspace: null,
	});
});
