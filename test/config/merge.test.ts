import * as fc from "fast-check";
import { expect, test } from "vitest";
import { matchesPattern } from "../../extensions/config/names.ts";
import { messages, sandbox } from "../support/index.ts";

test("config.yaml merges by field, except for what is personal or replaced whole", async () => {
	const box = await sandbox({
		"~/.po/config.yaml": {
			editor: { command: "vi" },
			selection: { majorMode: "minimal", domains: [] },
			modes: { planning: { main: { model: "a/b", thinking: "low" } } },
			voice: { adapters: { "mlx-whisper": { binary: "mine", model: { path: "p" } } } },
		},
		".po/config.yaml": {
			projectTrust: "always",
			editor: { command: "theirs" },
			selection: { profile: "p" },
			modes: { planning: { main: { thinking: "high" } } },
			voice: { adapters: { "mlx-whisper": { binary: "theirs", model: { id: "i" } } } },
		},
	});
	const config = await box.config();
	expect(config.settings.projectTrust).toBeUndefined();
	expect(config.settings.editor).toEqual({ command: "vi" });
	expect(config.settings.modes.planning.main).toEqual({ model: "a/b", thinking: "high" });
	expect(config.settings.voice.adapters["mlx-whisper"]).toEqual({ binary: "mine", model: { id: "i" } });
	expect(messages(config.diagnostics)).toMatch(/Ignored projectTrust.*Ignored editor.*Ignored voice/s);
	expect(Object.values(config.defaults).map(({ value }) => value)).toEqual(["copilot", ["default"], "p", null]);
	expect(Object.isFrozen(config.domains.byName.get("default").mcp.servers)).toBe(true);
	expect((await box.config(false)).defaults.majorMode.value).toBe("minimal");
});

test("a repository may not set voice.autoCapture", async () => {
	const box = await sandbox({ ".po/config.yaml": "voice:\n  autoCapture: { model: a/b }" });
	await expect(box.config()).rejects.toThrow(":2: voice.autoCapture belongs in the personal");
});

test("a repository's layer replaces or deletes the personal one of its name, and leaves the others", async () => {
	const box = await sandbox();
	const layers = (label) =>
		fc.dictionary(fc.constantFrom("a", "b", "constructor"), fc.constantFrom(null, { packages: [label] }));
	const merges = async (personal, local) => {
		box.write({ "~/.po/modes.yaml": { layers: personal }, ".po/modes.yaml": { layers: local } });
		const merged = [...(await box.config()).modes.layers].map(([name, { packages }]) => [name, packages[0].name]);
		const expected = Object.entries({ ...personal, ...local }).flatMap(([k, v]) => (v ? [[k, v.packages[0]]] : []));
		expect(merged.sort()).toEqual(expected.sort());
	};
	await fc.assert(fc.asyncProperty(layers("personal"), layers("local"), merges), { seed: 2, numRuns: 40 });
});

test("roots accumulate, each from its own base, and a repository's domain replaces the whole personal one", async () => {
	const box = await sandbox({
		"~/.po/domains.yaml": { plugins: { roots: ["p", "~/q"] }, domains: { a: { sharedSkills: true }, b: {} } },
		".po/domains.yaml": { plugins: { roots: ["p"] }, domains: { a: { description: "Local." } } },
	});
	const { domains } = await box.config();
	expect(domains.pluginRoots.map(({ value }) => value)).toEqual(["p", "~/.po/p", "~/q"].map(box.path));
	expect([...domains.byName.keys()]).toEqual(["a", "b"]);
	expect(domains.byName.get("a").sharedSkills).toBeUndefined();
});

test("a * pattern matches as its regular expression does", async () => {
	const word = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
	const agrees = (pattern, name) =>
		matchesPattern(pattern, name) === new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(name);
	await fc.assert(fc.property(word("a", "b", "*"), word("a", "b"), agrees), { seed: 3, numRuns: 3000 });
});
