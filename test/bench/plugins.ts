import { startGitServer } from "../support/git-server.ts";
import { skill } from "../support/sandbox.ts";
import { interleaved, median, row, timed } from "./measure.ts";
import { rivals } from "./tools.ts";

const hook = (matcher, index = 0) => ({ matcher, hooks: [{ type: "command", command: `true ${index}` }] });

export default async function* (sandbox) {
	const files = {
		"a.txt": "text\n",
		"~/.po/plugins/idle/hooks/hooks.json": {
			hooks: { PreToolUse: Array.from({ length: 50 }, (_, index) => hook("Bash|Write", index)) },
		},
		"~/.po/plugins/busy/hooks/hooks.json": { hooks: { PreToolUse: [hook("Read")] } },
		"~/.po/plugins/busy/commands/go.md": "Do $ARGUMENTS.",
	};
	const { po: box } = await rivals(sandbox, files);
	const remote = await startGitServer(box);
	remote.commit(Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`skills/s${n}/SKILL.md`, skill(`s${n}`)])));
	const domains = { default: {}, idle: { plugins: ["idle"] }, busy: { plugins: ["busy"] }, far: { plugins: ["far"] } };
	box.write({
		"~/.po/domains.yaml": {
			plugins: { roots: ["plugins"], entries: { far: { source: "url", url: remote.url } } },
			domains,
		},
	});

	const sessions = { default: box.open(), idle: box.open(), busy: box.open() };
	for (const [name, { pi }] of Object.entries(sessions)) await pi.prompt(`/domains ${name}`);
	const read = (name) => async () => (await sessions[name].call("read", { path: "a.txt" })).ms;
	const reads = await interleaved(101, { none: read("default"), idle: read("idle"), busy: read("busy") });
	yield row("`read`, no hooks", "ms", { po: median(reads.none) });
	yield row("`read`, 50 hooks that do not match", "ms", { po: median(reads.idle) });
	yield row("`read`, one hook that runs `true`", "ms", { po: median(reads.busy) });

	const { pi } = sessions.busy;
	const prompts = await interleaved(21, {
		plain: () => timed(() => pi.prompt("Do it.")),
		command: () => timed(() => pi.prompt("/go it")),
	});
	yield row("A plugin's command, beyond a plain prompt", "ms", {
		po: median(prompts.command) - median(prompts.plain),
	});
	const po = (...args) => timed(() => box.po(args, { env: { PI_OFFLINE: "" } }));
	yield row("`po sync`, fetching a plugin of 100 skills over loopback", "ms", { po: await po("sync") });
	for (const args of [["sync", "--check"], ["doctor"], ["--emit-mcp", "out"]]) {
		yield row(`\`po ${args.join(" ")}\``, "ms", {
			po: median((await interleaved(3, { run: () => po(...args) })).run),
		});
	}
}
