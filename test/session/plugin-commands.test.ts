import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { fillScript } from "../../extensions/session/shell-text.ts";
import { openTerminal, sandbox } from "../support/index.ts";

async function commandBox(commands, files = {}) {
	const box = await sandbox({
		"~/.po/domains.yaml": {
			plugins: { roots: ["my plugins"] },
			domains: { default: { plugins: ["kit"] }, b: { plugins: ["other"] } },
		},
		...Object.fromEntries(
			Object.entries(commands).map(([name, text]) => [`~/.po/my plugins/kit/commands/${name}.md`, text]),
		),
		"~/.po/my plugins/other/commands/go.md": "The other one.",
		...files,
	});
	return box;
}
const sender =
	(box, pi = box.rpc()) =>
	async (text) =>
		(await pi.prompt(text)) || box.model.last.user;

test("arguments and variables expand as in Claude Code", async () => {
	const box = await commandBox(
		{
			go: "\uFEFF---\r\narguments: [who]\r\n---\r\n$ARGUMENTS|$0|$ARGUMENTS[1]|$5|$who|\\$1|${CLAUDE_PLUGIN_ROOT}",
			plain: "Do it.",
			own: "See @${CLAUDE_PLUGIN_ROOT}/commands/plain.md",
			see: "Review @$0.",
		},
		{ "a.txt": "attached" },
	);
	const send = sender(box);
	expect(await send('/go "a b" $0')).toBe(`"a b" $0|a b|$0|$5|a b|$1|${box.path("~/.po/my plugins/kit")}`);
	expect(await send("/kit:plain now")).toBe("Do it.\n\nARGUMENTS: now");
	expect(await send("/own")).toContain("Do it.");
	expect(await send("/see a.txt")).toBe(`Review @a.txt.\n\n<file name="${box.path("a.txt")}">\nattached\n</file>`);
});

test("inline shell runs once, and arguments stay text in it", async () => {
	const body =
		"A: !`printf '<%s>' $ARGUMENTS` B: !`echo \"$0\"`\n```!\nls ${CLAUDE_PLUGIN_ROOT}\n```\nC: $ARGUMENTS x!`no`";
	const box = await commandBox({ go: body, bad: "!`echo oops; exit 3`" });
	const send = sender(box);
	const input = "'$(touch p1)' ; !`touch` p2";
	expect(await send(`/go ${input}`)).toBe(
		`A: <$(touch p1)><;><!\`touch\`><p2> B: $(touch p1)\ncommands\nC: ${input} x!\`no\``,
	);
	expect(await send("/bad")).toMatch(/bad\.md: `echo oops; exit 3` exited with code 3\.\noops/);
	expect([existsSync(box.path("p1")), box.model.requests.length]).toEqual([false, 1]);
});

test("a value reaches a script unchanged in any quoting", async () => {
	const forms = [
		"printf %s @",
		"printf %s '@'",
		'printf %s "@"',
		`printf %s "$(printf %s '@')"`,
		"# don't\nprintf %s @",
		"cat <<END | tr -d '\\n'\n@\nEND",
		"cat <<'END' | tr -d '\\n'\n@\nEND",
		`: "it's" \\"; printf %s @`,
	];
	const text = fc
		.array(fc.constantFrom(..."'\"`$\\ ;*(){}#é", "$(exit 9)", "$HOME"), { maxLength: 8 })
		.map((parts) => parts.join(""));
	await fc.assert(
		fc.asyncProperty(fc.constantFrom(...forms), text, async (form, value) => {
			const { script, env } = fillScript((slot) => form.replace("@", () => slot({ text: value })));
			expect(
				execFileSync("bash", ["-c", script], {
					env: { ...env, PATH: process.env.PATH },
					stdio: ["ignore", "pipe", "pipe"],
					encoding: "utf8",
				}),
			).toBe(value);
		}),
		{ seed: 5, numRuns: 200 },
	);
	for (const form of ["echo $((@))", "echo ${s:0:@}", "echo ${a[@]}"]) {
		expect(() => fillScript((slot) => form.replace("@", slot({ text: "a[$(id)]" })))).toThrow("subscript");
	}
	expect(() => fillScript((slot) => `cat <<'EOF'\n${slot({ text: "EO" })}${slot({ text: "F\nid" })}\nEOF`)).toThrow(
		"here-document",
	);
});

test("a command exists only while its domain is on, and namesakes stay usable", async () => {
	const box = await commandBox({ go: "The first one." });
	const send = sender(box);
	expect(await send("/other:go")).toContain('The domain "b" has it');
	await send("/domains +b");
	expect(await send("/go")).toContain("/kit:go, /other:go");
	expect(await send("/other:go")).toBe("The other one.");
	expect(await send("/unknown thing")).toBe("/unknown thing");
});

test("the editor completes the selected commands", async () => {
	const box = await commandBox({ deploy: "---\ndescription: Ships it\nargument-hint: [env]\n---\nDeploy to $0." });
	const terminal = openTerminal(box);
	await terminal.shows("po: copilot");
	terminal.keys("/", "d", "e", "p", "l");
	await terminal.shows(/ deploy.*\[env\].*Ships it/);
	terminal.keys("Tab");
	terminal.submit("prod");
	await expect.poll(() => box.model.last?.user).toBe("Deploy to prod.");
});

test("a domain's filter picks commands", async () => {
	const domains = {
		plugins: { roots: ["my plugins"] },
		domains: { default: { plugins: [{ name: "kit", commands: ["g*"] }] } },
	};
	const send = sender(await commandBox({ go: "Going.", stay: "Staying." }, { "~/.po/domains.yaml": domains }));
	expect([await send("/go"), await send("/stay")]).toEqual(["Going.", "/stay"]);
});
