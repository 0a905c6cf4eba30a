import { mkdirSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { PO, sandbox } from "../support/index.ts";

/** One of each kind of file that users write. */
const FILES = {
	"~/.po/config.yaml": "selection:\n  profile: réa\n",
	"~/.po/modes.yaml": "default:\n  packages:\n    - read\n    - team\n    - workflow\n",
	"~/.po/domains.yaml":
		"plugins:\n  roots: [my plugins]\ndomains:\n  default:\n    description: 日本語\n    plugins: [kit]\n",
	"~/.po/profiles.yaml": "profiles:\n  roots: [personas]\n",
	"~/.po/hooks.yaml":
		"groups:\n  g:\n    hooks:\n      - event: Stop\n        pi:\n          command: |\n            true\n",
	".po/workspaces.yaml": "workspaces:\n  - name: Сайт\n    path: .\n",
	"~/.po/personas/réa/profile.md": "---\nname: Réa\n---\nYou are Réa.\n",
	"~/.po/my plugins/kit/.claude-plugin/plugin.json": '{\n"name": "kit"\n}\n',
	"~/.po/my plugins/kit/.mcp.json": '{\n"s": { "command": "true" }\n}\n',
	"~/.po/my plugins/kit/hooks/hooks.json": '{\n"hooks": { "Stop": [{ "hooks": [{ "command": "true" }] }] }\n}\n',
	"~/.po/my plugins/kit/skills/s/SKILL.md": "---\nname: s\ndescription: يفعل شيئا\n---\nBody.\n",
	"~/.po/my plugins/kit/commands/c.md": "---\ndescription: Does c.\n---\nBody.\n",
	"~/.po/my plugins/kit/agents/a.md": "---\nname: named\ndescription: Helps.\n---\nBody.\n",
	"~/.po/workflows/w.workflow.yml":
		"description: Läuft.\njobs:\n  a:\n    steps:\n      - run: |\n          echo один > out\n          echo два >> out\n",
};
const FORMS = {
	"a BOM and CRLF": (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
	"blank lines and no last newline": (text) => text.replace(/:\n/g, ":\n\n").trimEnd(),
	"CR alone": (text) => text.replaceAll("\n", "\r"),
	"blank lines around it": (text) => `\n${text}\n\n`,
	"spaces at the ends of lines": (text) => text.replace(/(?<=[:{}\]-])\n/g, "  \n"),
};

test.each(Object.keys(FORMS))("every kind of file means the same with %s", async (form) => {
	const box = await sandbox(FILES);
	const meaning = async () => {
		const explanation = JSON.stringify(await box.explain(["--approve"])).replace(/yaml:\d+/g, "yaml");
		rmSync(box.path("out"), { force: true });
		await box.po(["workflow", "run", "w", "--approve"]);
		return [explanation, box.read("out")];
	};
	const clean = await meaning();
	expect(clean).toEqual([expect.stringMatching(/Сайт.*Réa.*"named".*"diagnostics":\[\]/), "один\nдва\n"]);
	box.write(Object.fromEntries(Object.entries(FILES).map(([name, text]) => [name, FORMS[form](text)])));
	expect(await meaning()).toEqual(clean);
});

const BOMB = [
	"a0: &a0 [x, x, x, x, x, x, x, x, x]",
	...Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`),
].join("\n");
const HARMS = {
	"an alias bomb": (box, name) =>
		box.write({ [name]: name.endsWith(".md") ? `---\n${BOMB}\ndescription: *a12\n---\nBody.` : BOMB }),
	"nested beyond reason": (box, name) => box.write({ [name]: "[".repeat(200_000) }),
	"a link to itself": (box, name) => rmSync(box.path(name)) ?? symlinkSync(box.path(name), box.path(name)),
	"4 GB": (box, name) => truncateSync(box.path(name), 4e9),
};
const KINDS = [
	"~/.po/domains.yaml",
	"~/.po/workflows/w.workflow.yml",
	"~/.po/my plugins/kit/.mcp.json",
	"~/.po/my plugins/kit/skills/s/SKILL.md",
	"~/.po/personas/réa/profile.md",
];

test.each(Object.keys(HARMS))("a file that is %s is refused by name, quickly and in little memory", async (harm) => {
	for (const name of KINDS) {
		const box = await sandbox(FILES);
		mkdirSync(dirname(box.path(name)), { recursive: true });
		HARMS[harm](box, name);
		const words = name.includes("workflow") ? ["workflow", "run", "w"] : ["--explain", "--json"];
		const { stdout, stderr, code } = await box.run(process.execPath, ["--max-old-space-size=200", PO, ...words], {
			timeout: 15_000,
		});
		// To Markdown, both are just odd text.
		const isText = name.endsWith(".md") && /bomb|nested/.test(harm);
		const said = code === 0 ? JSON.stringify(JSON.parse(stdout).diagnostics) : stderr;
		expect([0, 1], name).toContain(code);
		if (!isText) expect(said, name).toContain(name.endsWith("profile.md") ? "réa" : box.path(name));
	}
});

test.each([
	["```yaml\ndomains: {}\n```\n", "starts with a Markdown fence"],
	["defaultDomains:\u00a0[]\ndomains: {}\n", "line 1 has a no-break space"],
])("YAML that was pasted from a page names what came with it", async (text, cause) => {
	await expect((await sandbox({ "~/.po/domains.yaml": text })).config()).rejects.toThrow(cause);
});
