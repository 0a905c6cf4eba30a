// Each slash command, `po` subcommand and tool, in a home of the usual size and in one of ten times that.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { calls } from "../support/model.ts";
import { ROOT, skill } from "../support/sandbox.ts";
import { interleaved, median, row, timed } from "./measure.ts";
import { rivals } from "./tools.ts";

const USUAL = 20;
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

/** A session with `count` each of plugins, workflows, events, tasks, edits, runs and subagents, and a file of 100 times as many lines. */
async function home(sandbox, count) {
	const { po: box } = await rivals(sandbox, {
		...Object.fromEntries(times(count, (n) => [`~/.po/plugins/p${n}/skills/s${n}/SKILL.md`, skill(`s${n}`)])),
		...Object.fromEntries(
			times(count, (n) => [
				`~/.po/workflows/w${n}.workflow.yml`,
				{ description: "Works.", jobs: { a: { steps: [{ run: "true" }] } } },
			]),
		),
		"~/.po/domains.yaml": {
			plugins: { roots: ["plugins"] },
			domains: {
				default: { plugins: ["p0"] },
				...Object.fromEntries(times(count, (n) => [`d${n}`, { plugins: [`p${n}`] }])),
			},
		},
		"doc.md": times(count * 100, (n) => (n % 20 ? `Line ${n} of the text.` : `# Part ${n}`)).join("\n"),
	});
	const session = box.open({ answer: ({ options = [] }) => options.find((option) => option !== "No") });
	const { pi, together } = session;
	await together([
		"task",
		{ action: "upsert", tasks: times(count, (n) => ({ subject: `Task ${n}`, blockedBy: n ? [`${n}`] : [] })) },
	]);
	await together(...times(count, (n) => ["write", { path: `out/${n}`, content: "text\n" }]));
	await together(...times(count, () => ["bash", { command: "true", background: true }]), [
		"subagent",
		{ action: "run", requests: times(count, () => ({ task: "Help" })) },
	]);
	for (let n = 0; n < count; n++) await pi.prompt(`/calendar create --every 1d --prompt e${n}`);
	await pi.prompt("/workflow run w0");
	while (pi.status("po-team") || pi.status("po-workflow") || (await pi.send({ type: "get_state" })).isStreaming)
		await sleep(300);
	await sleep(500);
	await pi.prompt("/author on");
	await together(["tool_search", { query: "workflow calendar" }], ["open_authoring_file", { path: "doc.md" }]);
	return { box, ...session };
}

const COMMANDS = [
	"/mode copilot",
	"/domains default",
	"/profile none",
	"/po explain",
	"/po status",
	"/po workspace none",
	"/po minor",
	"/po help off",
	"/po sync --check",
	"/po doctor",
	"/po usage",
	"/po plugins",
	"/plan status",
	"/goal history",
	"/fast off",
	"/artifacts",
	"/edits",
	"/runs",
	"/team",
	"/tasks",
	"/method status",
	"/method setup",
	"/workflow list",
	"/workflow status",
	"/workflow run w0 --dry-run",
	"/calendar",
	"/calendar history",
	"/voice discard",
	"/voice-auto off",
	"/author doc.md",
];
const PROGRAMS = [
	"--explain",
	"--emit-mcp mcp",
	"init --local --force",
	"plugins",
	"status",
	"sync",
	"doctor",
	"usage",
	"workflow list",
	"workflow run w0",
	"workflow status",
	"calendar list",
	"calendar tick",
	"calendar pause e0",
];
const TOOLS = [
	["read", { path: "doc.md" }],
	["grep", { pattern: "Part 100$" }],
	["write", { path: "note.txt", content: "text" }],
	["bash", { command: "true" }],
	["runs", { action: "list" }],
	["ask_user", { questions: [{ question: "Which?", options: ["A", "B"] }] }],
	["minor_mode", { name: "help", on: false }],
	["subagent", { action: "agents" }],
	["subagent", { action: "status" }],
	["task", { action: "list" }],
	["task", { action: "upsert", id: "1", description: "Changed." }],
	["workflow", { action: "status" }],
	["calendar", { action: "list" }],
	["open_authoring_file", { path: "doc.md" }],
	["describe_author_tools", { alias: "doc" }],
];

export default async function* (sandbox) {
	const homes = { usual: await home(sandbox, USUAL), large: await home(sandbox, USUAL * 10) };
	const both = async (name, rounds, measure) => {
		const { usual, large } = await interleaved(rounds, {
			usual: () => measure(homes.usual),
			large: () => measure(homes.large),
		});
		return row(name, "ms", { po: median(usual), large: median(large) });
	};
	for (const command of COMMANDS) yield await both(`\`${command}\``, 5, ({ pi }) => timed(() => pi.prompt(command)));
	for (const [name, input] of TOOLS)
		yield await both(
			`Tool \`${[name, input.action ?? []].flat().join(" ")}\``,
			5,
			async ({ call }) => (await call(name, input)).ms,
		);
	yield await both("Tool `use_author_tools`, outline", 5, async ({ call }) => {
		const { catalogToken } = JSON.parse((await call("describe_author_tools", { alias: "doc" })).text);
		return (await call("use_author_tools", { catalogToken, name: "author_outline" })).ms;
	});
	yield await both("A goal, from `/goal` through `goal_complete`", 3, ({ box, pi }) => {
		box.model.script.push(calls(["goal_complete", { summary: "Done." }]));
		return timed(() => Promise.all([pi.next(({ type }) => type === "agent_settled"), pi.prompt("/goal Finish")]));
	});
	for (const words of PROGRAMS) {
		yield await both(`\`po ${words}\``, 3, async ({ box }) => {
			let result;
			const ms = await timed(async () => {
				result = await box.po(words.split(" "), words === "sync" ? { env: { PI_OFFLINE: "" } } : {});
			});
			for (const made of [".po", "mcp"]) rmSync(box.path(made), { recursive: true, force: true });
			if (result.code !== 0) throw new Error(result.stdout + result.stderr);
			return ms;
		});
	}
	yield await both("`po-runner list`", 3, ({ box }) =>
		timed(() => box.run(process.execPath, [join(ROOT, "commands/po-runner.js"), "list"])),
	);
}
