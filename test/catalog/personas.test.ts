import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../support/index.ts";

test("a later profile wins: personal root, repository root, personal entry, repository entry", async () => {
	const entry = { persona: "agents/e" };
	const box = await sandbox({
		"~/.po/profiles.yaml": { profiles: { roots: ["r"], entries: { c: entry, d: entry }, defaultProfile: "a" } },
		".po/profiles.yaml": { profiles: { roots: ["r"], d: entry } },
		"~/.po/agents/e/SOUL.md": "personal entry",
		"agents/e/SOUL.md": "repository entry",
		"~/.po/r/a/AGENTS.md": "personal root",
		"~/.po/r/b/AGENTS.md": "personal root",
		"~/.po/r/too/deep/AGENTS.md": "never",
		"r/b/AGENTS.md": "repository root",
		"r/c/AGENTS.md": "repository root",
	});
	const text = async (profile) => (await box.loadout(profile && { profile })).profile.text;
	expect(await Promise.all([undefined, "b", "c", "d"].map(text))).toEqual([
		"personal root",
		"repository root",
		"personal entry",
		"repository entry",
	]);
	await expect(text("deep")).rejects.toThrow("Unknown profile");
});

test("a persona may not leave its boundary by path, folder link or file link", async () => {
	const entries = {
		path: { persona: "../private" },
		folder: { persona: "agents/folder" },
		file: { persona: "agents/file" },
	};
	const box = await sandbox({
		".po/profiles.yaml": { profiles: { roots: ["linked"], entries } },
		"../private/SOUL.md": "secret",
		"agents/file/profile.md": "fine",
	});
	symlinkSync("../../private", box.path("agents/folder"));
	symlinkSync("../../../private/SOUL.md", box.path("agents/file/SOUL.md"));
	symlinkSync("../private", box.path("linked"));
	for (const profile of ["path", "folder", "file", "linked"]) {
		await expect(box.loadout({ profile })).rejects.toThrow(/profiles\.yaml:\d+: .* leads outside/);
	}
});

test.each([
	[
		"\ufeff---\r\nname: Rhea\r\nicon: a.png\r\n---\r\nText",
		"Text",
		{ name: "Rhea", icon: expect.stringMatching(/p\/a\.png$/) },
	],
	["---\nicon: ../../profiles.yaml\nvoice: {rate: 175}\n---\nText", "Text", { name: "p", voice: { rate: 175 } }],
	["---\ntitle: Other\n---\nText", "---\ntitle: Other\n---\nText", { name: "p" }],
	["\n---\nname: Rhea\n---\nText", "Text", { name: "Rhea" }],
	["Text\n---\nname: Late\n---", "Text\n---\nname: Late\n---", { name: "p" }],
])("front matter %j", async (file, text, identity) => {
	const box = await sandbox({
		"~/.po/profiles.yaml": { profiles: { roots: ["agents/p"] } },
		"~/.po/agents/p/profile.md": file,
		"~/.po/agents/p/a.png": "",
	});
	const { profile } = await box.loadout({ profile: "p" });
	expect([profile.text, profile.identity]).toEqual([text, identity]);
});
