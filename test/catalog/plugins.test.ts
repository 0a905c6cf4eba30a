import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { PluginIndex } from "../../extensions/catalog/plugin-index.ts";
import { messages, names, sandbox, skill } from "../support/index.ts";

const V1 = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json";

/** Puts `files` under `~/.po/root`, which is the one plugin root, and selects `plugins`. */
async function withRoot(files, plugins = ["kit"]) {
	const box = await sandbox(Object.fromEntries(Object.entries(files).map(([k, v]) => [`~/.po/root/${k}`, v])));
	box.write({ "~/.po/domains.yaml": { plugins: { roots: ["root"] }, domains: { default: { plugins } } } });
	return box;
}

const marketplace = (plugins, more) => ({ name: "shop", plugins, ...more });

test.each([
	["no manifest", { "kit/skills/s/SKILL.md": skill("s") }],
	["a root that is the plugin", { ".claude-plugin/plugin.json": { name: "kit" }, "skills/s/SKILL.md": skill("s") }],
	[
		"a name unlike the folder's",
		{ "x/.cursor-plugin/plugin.json": { name: "kit" }, "x/skills/s/SKILL.md": skill("s") },
	],
	[
		"a sibling called skills",
		{ "skills/.codex-plugin/plugin.json": { name: "y" }, "kit/skills/s/SKILL.md": skill("s") },
	],
	["one SKILL.md at its root", { "kit/SKILL.md": skill("s") }],
	["Agent Plugins", { "x/plugin.json": { $schema: V1, name: "kit" }, "x/skills/s/SKILL.md": skill("s") }],
	[
		"skills listed under extensions",
		{
			"kit/plugin.json": { $schema: V1, name: "kit", extensions: { "com.x": { skills: ["./e/s/"] } } },
			"kit/e/s/SKILL.md": skill("s"),
		},
	],
	[
		"a custom path in its second manifest",
		{
			"kit/.codex-plugin/plugin.json": { name: "kit", skills: "./skills/" },
			"kit/.claude-plugin/plugin.json": { name: "kit", skills: ["./more"] },
			"kit/more/s/SKILL.md": skill("s"),
		},
	],
	["a dot folder", { "kit/skills/.curated/s/SKILL.md": skill("s") }],
	[
		"a marketplace with a pluginRoot",
		{
			".cursor-plugin/marketplace.json": marketplace([{ name: "kit", source: "k" }], {
				metadata: { pluginRoot: "all" },
			}),
			"all/k/skills/s/SKILL.md": skill("s"),
		},
	],
	[
		"a Codex marketplace in a folder of marketplaces",
		{
			"m/.agents/plugins/marketplace.json": marketplace([{ name: "kit", source: { source: "url", url: "./" } }]),
			"m/skills/s/SKILL.md": skill("s"),
		},
	],
	[
		"an entry that lists its share of one folder",
		{
			".claude-plugin/marketplace.json": marketplace([
				{ name: "kit", source: "./", strict: false, skills: ["./skills/s"] },
			]),
			"skills/s/SKILL.md": skill("s"),
			"skills/other/SKILL.md": skill("other"),
		},
	],
])("a plugin with %s loads", async (_name, files) => {
	const { skills, diagnostics } = await (await withRoot(files)).loadout();
	expect([names(skills), diagnostics]).toEqual([["s"], []]);
});

test.each([
	[
		"---\nname: s\ndescription: Use when: it rains\n  and more\n---\n",
		{ name: "s", description: "Use when: it rains and more" },
	],
	["---\ndescription: a: b\ndisable-model-invocation: true\n---\n", { name: "folder", explicitOnly: true }],
	["# Title\n\nFirst\nparagraph.\n\nSecond.", { name: "folder", description: "First paragraph." }],
	[
		"\ufeff---\r\nname: s\r\ndescription: >\r\n  Folded\r\n  text.\r\n---\r\n",
		{ name: "s", description: "Folded text." },
	],
	[
		"---\nname: My Tool/x:y\ndescription: 42\nwhen_to_use: Always.\n---\n",
		{ name: "My-Tool-x:y", description: "42 Always." },
	],
	[`---\nname: s\ndescription: ${"x".repeat(1500)}\n---\n`, { description: "x".repeat(1500) }],
	[Buffer.from("---\nname: s\ndescription: caf\xe9\n---\n", "latin1"), { name: "s" }],
	["", { name: "folder", description: "" }],
])("odd skill %# loads as in Claude Code", async (text, expected) => {
	const { skills } = await (await withRoot({ "kit/skills/folder/SKILL.md": text })).loadout();
	expect(skills).toMatchObject([expected]);
});

test("a skill inside a skill loads for a Codex plugin only", async () => {
	const files = { "kit/skills/a/SKILL.md": skill("a"), "kit/skills/a/b/SKILL.md": skill("b") };
	expect(names((await (await withRoot(files)).loadout()).skills)).toEqual(["a"]);
	const codex = await withRoot({ ...files, "kit/.codex-plugin/plugin.json": { name: "kit" } });
	expect(names((await codex.loadout()).skills)).toEqual(["a", "b"]);
});

test("agents load at any depth and with broken front matter, and a manifest's list replaces the folder", async () => {
	const files = {
		"kit/agents/deep/one.md": "---\nname: first\ndescription: Example: this\n---\n",
		"kit/agents/two.md": "No front matter.",
		"kit/agents/openai.yaml": "x: 1",
	};
	expect(names((await (await withRoot(files)).loadout()).agents)).toEqual(["first", "two"]);
	const listed = await withRoot({
		...files,
		"kit/.claude-plugin/plugin.json": { name: "kit", agents: "./agents/two.md" },
	});
	expect(names((await listed.loadout()).agents)).toEqual(["two"]);
});

test("links work inside a marketplace, and a link, path or loop that leaves it is skipped by name", async () => {
	const entries = [
		{ name: "kit", source: "./kit", skills: ["../../outside"] },
		{ name: "gone", source: "./gone" },
		{ name: "away", source: "../outside" },
		{ name: "far", source: { source: "github", repo: "a/b" } },
		{ source: "./nameless" },
	];
	const box = await withRoot(
		{
			".claude-plugin/marketplace.json": marketplace(entries),
			"kit/.claude-plugin/plugin.json": "{ not json",
			"kit/skills/own/SKILL.md": skill("own"),
			"kit/skills/huge/SKILL.md": "x".repeat(2 ** 20 + 1),
			"common/shared/SKILL.md": skill("shared"),
			"../outside/secret/SKILL.md": skill("secret"),
		},
		["kit@shop", "gone", "away", "far"],
	);
	const links = {
		shared: "../../common/shared",
		again: "own",
		secret: "../../../outside/secret",
		up: ".",
		loop: "loop",
	};
	for (const [name, target] of Object.entries(links)) symlinkSync(target, box.path(`~/.po/root/kit/skills/${name}`));
	const { skills, diagnostics } = await box.loadout();
	expect(names(skills)).toEqual(["own", "shared"]);
	for (const text of [
		"plugin.json: Invalid JSON",
		"huge/SKILL.md: The file has",
		"skills/secret: Skipped",
		'"gone@shop" is missing',
		"has not been fetched",
		"plugins[4]",
	]) {
		expect(messages(diagnostics)).toContain(text);
	}
});

test("entries beat the repository's marketplace, which beats the personal one only when trusted", async () => {
	const local = (name, path) => ({ name, source: { source: "local", path } });
	const box = await sandbox({
		"~/.po/domains.yaml": { plugins: { entries: { "a@shop": "entry" } } },
		"~/.agents/plugins/marketplace.json": marketplace([local("a", "./plugins/a"), local("b", "./plugins/b")]),
		".agents/plugins/marketplace.json": marketplace([local("b", "./b"), local("c", "./c")]),
	});
	const paths = async (trusted) =>
		new PluginIndex(await box.config(trusted))
			.list()
			.filter(({ id }) => id !== "method@po")
			.map(({ path }) => path);
	expect(await paths(true)).toEqual(["~/.po/entry", "b", "c"].map(box.path));
	expect(await paths(false)).toEqual(["~/.po/entry", "~/plugins/b"].map(box.path));
});

test("an unknown or ambiguous plugin is an error at the line that names it", async () => {
	const files = {
		"x/.claude-plugin/marketplace.json": { name: "x", plugins: [{ name: "kit", source: "./" }] },
		"y/.claude-plugin/marketplace.json": { name: "y", plugins: [{ name: "kit", source: "./" }] },
	};
	const remote = { name: "y", plugins: [{ name: "kit", source: { source: "github", repo: "a/b" } }] };
	const oneLocal = await withRoot({ ...files, "y/.claude-plugin/marketplace.json": remote });
	expect((await oneLocal.loadout()).plugins).toMatchObject([{ id: "kit@x" }]);
	await expect((await withRoot(files)).loadout()).rejects.toThrow(/domains\.yaml:7: Several.*kit@x, kit@y/);
	await expect((await withRoot(files, ["kti"])).loadout()).rejects.toThrow(
		/:7: Unknown plugin "kti". Did you mean "kit"/,
	);
});
