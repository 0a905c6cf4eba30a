import { globSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { CATEGORIES } from "../../extensions/session/children/model-policy.ts";
import { skillMessage, skillVariables } from "../../extensions/session/skill-text.ts";
import { BUILTIN_SLASH_COMMANDS } from "../../node_modules/@earendil-works/pi-coding-agent/dist/core/slash-commands.js";
import { calls, messages, names, ROOT, sandbox } from "../support/index.ts";
import { run } from "./team/support.ts";

const SKILLS = join(ROOT, "plugins/method/skills");
const HUB = "method/SKILL.md";
const DOMAIN = { "~/.po/domains.yaml": { domains: { kit: { plugins: ["method@po"] } } } };
const PROGRAMS = ["git", "gh", "pi"];

const files = new Map(
	globSync("**/*.md", { cwd: SKILLS }).map((file) => [file, readFileSync(join(SKILLS, file), "utf8")]),
);
const skillNames = [...files.keys()].filter((file) => basename(file) === "SKILL.md").map(dirname);
const matches = (text, pattern) => Array.from(text.matchAll(pattern), ([, found]) => found);
const linksOf = (file) => matches(files.get(file) ?? "", /\]\((.+?)\)/g).map((link) => join(dirname(file), link));
const spansOf = (text) => matches(text.replace(/^```.*?^```$/gms, ""), /`(.+?)`/g);
const parametersOf = (schema) =>
	Object.entries(schema.items?.properties ?? schema.properties ?? {}).flatMap(([name, inner]) => [
		name,
		...parametersOf(inner),
	]);

/**
 * The plugin's notation for code spans: `tool`, `tool action`, `parameter`, `parameter: JSON`, `task:category`,
 * `/command`, `/skill:name`, `--flag` of Pi's, and a command line of one of PROGRAMS. Paths and code with
 * punctuation in their first word name nothing of Po's.
 */
function exists(span, { tools, commands, flags }) {
	const [first, ...rest] = span.split(" ");
	const parameters = [...tools.values()].flatMap(parametersOf);
	if (first.startsWith("/skill:")) return skillNames.includes(first.slice("/skill:".length));
	if (first.startsWith("/")) return commands.includes(first.slice(1));
	if (first.startsWith("task:")) return CATEGORIES.includes(span.slice("task:".length));
	if (first === "pi" || first.startsWith("-"))
		return span.split(" ").every((word) => !word.startsWith("-") || flags.includes(word));
	if (/^\w+:$/.test(first)) {
		const value = JSON.parse(rest.join(" "));
		return first === "tools:" ? value.every((name) => tools.has(name)) : parameters.includes(first.slice(0, -1));
	}
	if (!/^[\w-]+$/.test(first) || PROGRAMS.includes(first)) return true;
	if (rest.length === 0) return tools.has(first) || parameters.includes(first);
	return tools.get(first)?.properties.action?.enum.includes(rest.join(" ")) ?? false;
}

test("every link resolves, and every file can be reached from the hub", () => {
	for (const file of files.keys())
		expect(
			linksOf(file).filter((link) => !files.has(link)),
			file,
		).toEqual([]);
	const reached = new Set([HUB]);
	for (const file of reached) for (const link of linksOf(file)) reached.add(link);
	expect(reached).toEqual(new Set(files.keys()));
});

test("the hub lists every playbook and principle, and method-help every skill", () => {
	const routed = [...files.keys()].filter((file) => /^(?:method\/playbooks\/|principle-)/.test(file));
	expect(linksOf(HUB)).toEqual(expect.arrayContaining(routed));
	expect(new Set(["method-help", ...linksOf("method-help/SKILL.md").map(dirname)])).toEqual(new Set(skillNames));
	for (const file of routed.filter((name) => name.includes("playbooks")))
		expect(files.get(file), file).toMatch(/^1\. .*^Done when /ms);
});

test("the skills load cleanly, are explicit-only and hold no placeholder, and the hub is small", async () => {
	const box = await sandbox(DOMAIN);
	const { skills, diagnostics } = await box.loadout({ domains: ["kit"] });
	expect(messages(diagnostics)).toBe("");
	expect(names(skills).sort()).toEqual(skillNames.toSorted());
	for (const skill of skills) {
		const text = files.get(`${skill.name}/SKILL.md`);
		const [head] = /^---\nname: .+\ndescription: .+\ndisable-model-invocation: true\n---\n/.exec(text) ?? [];
		expect(head, skill.name).toContain(`name: ${skill.name}\n`);
		expect(skill.explicitOnly, skill.name).toBe(true);
		const message = skillMessage(skill, "one two three", skillVariables(skill, box.repo, "id"));
		expect(message).toContain(text.slice(head.length).trim());
	}
	expect(countTokens(files.get(HUB))).toBeLessThan(900);
});

test("every skill runs from /skill:NAME", async () => {
	const box = await sandbox(DOMAIN);
	const pi = box.rpc(["--domains", "kit"]);
	for (const name of skillNames) {
		expect(await pi.prompt(`/skill:${name}`)).toBe("");
		expect(box.model.last.user).toContain(`<skill name="${name}"`);
	}
});

test("selecting the plugin adds nothing to a request", async () => {
	const box = await sandbox(DOMAIN);
	const without = await box.request(["--domains", "none"]);
	const selected = await box.request(["--domains", "kit"]);
	expect(selected.body.tools).toEqual(without.body.tools);
	expect(selected.body.messages).toEqual(without.body.messages);
});

test("every tool, action, parameter, category, command, skill and flag that it names is in a real Pi", async () => {
	const box = await sandbox(DOMAIN);
	const pi = box.rpc(["--domains", "kit"]);
	// Only a session with a parent or a running subagent has intercom.
	const child = box.model.track("Look");
	box.model.script.push(run({ task: "Look" }));
	await pi.prompt("hi");
	await expect.poll(() => child.requests.length).toBe(1);
	const declared = [child.requests[0], box.model.requests[0]].flatMap(({ body }) => body.tools);
	const real = {
		tools: new Map(declared.map(({ function: tool }) => [tool.name, tool.parameters])),
		// Pi's terminal handles its own commands, and get_commands leaves them out.
		commands: names([...(await pi.send({ type: "get_commands" })).commands, ...BUILTIN_SLASH_COMMANDS]),
		flags: matches((await box.pi(["--help"])).stdout, /\s(--?[a-z][\w-]*)/g),
	};

	for (const [file, text] of files) {
		const spans = [...spansOf(text), ...matches(text, /(\/skill:[\w-]+|\btask:[\w-]+)/g)];
		expect
			.soft(
				spans.filter((span) => !exists(span, real)),
				file,
			)
			.toEqual([]);
	}
	const invented = [
		"todo",
		"task add",
		"team run",
		"isolate: true",
		'tools: ["web"]',
		"task:plan",
		"/ship",
		"/skill:x",
		"pi --x",
	];
	expect(invented.filter((span) => exists(span, real))).toEqual([]);
});

test("the fan-out guide's example starts a delegate with a reference prompt", async () => {
	const box = await sandbox();
	const [example] = matches(files.get("method/references/fan-out.md"), /^```json\n(.*?)^```$/gms).map((text) =>
		JSON.parse(text),
	);
	const systemPrompt = files.get("method/references/investigator.md").trim();
	const child = box.model.track(example.requests[0].task);
	box.model.script.push(calls(["subagent", { ...example, requests: [{ ...example.requests[0], systemPrompt }] }]));
	await box.request();
	expect(child.requests[0].system).toContain(systemPrompt);
	expect(child.requests[0].tools.toSorted()).toEqual(["bash", "grep", "intercom", "read", "runs"]);
});
