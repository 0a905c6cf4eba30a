// Each folder of fixtures/ is what a release stored, with @ROOT@ for its place and @KEY@ for its repository's key.
// A sample is never changed: a new version of a format adds a folder.
import { globSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { repositoryKey } from "../../extensions/config/places.ts";
import { ROOT, sandbox, toolsOf } from "../support/index.ts";

const FIXTURES = join(import.meta.dirname, "fixtures");
const filesIn = (folder) =>
	readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());

async function restored(release) {
	const box = await sandbox();
	const placed = (text) => text.replaceAll("@ROOT@", box.root).replaceAll("@KEY@", repositoryKey(box.repo));
	for (const name of filesIn(join(FIXTURES, release)))
		box.write({ [join(box.root, placed(name))]: placed(readFileSync(join(FIXTURES, release, name), "utf8")) });
	return box;
}

describe.each(readdirSync(FIXTURES))("what was stored as %s", (release) => {
	test("opens as a session, with its selection, modes, edits, goal, subagents, tasks and notes", async () => {
		const box = await restored(release);
		const { pi, call } = toolsOf(box, box.rpc(["--session", box.path("~/session.jsonl")]));
		expect(await pi.prompt("/goal")).toMatch(/paused.*Ship it|Ship it.*paused/s);
		expect(pi.status()).toBe("po: copilot · default · rhea · author");
		expect(await pi.prompt("/tasks 1")).toMatch(/\[completed\] Design.*Use a queue/s);
		const [id] = /\w+/.exec(await pi.prompt("/team"));
		expect(await pi.prompt(`/team show ${id}`)).toContain("Use a queue.");
		await pi.prompt("/edits undo");
		expect(box.read("a.txt")).toBe("one\n");
		const { catalogToken } = JSON.parse(await call("describe_author_tools", { alias: "draft" }));
		expect(await call("use_author_tools", { catalogToken, name: "author_list_notes" })).toMatch(/Vague.*line 3/);
		expect(pi.events.filter(({ type, notifyType }) => type === "extension_error" || notifyType === "error")).toEqual(
			[],
		);
	});

	test("opens as goals, events, workflow runs, logs and the plugin cache", async () => {
		const box = await restored(release);
		const said = async (command) => (await box.pi(["-p", command])).stdout;
		expect(await said("/goal history")).toContain("Ship it");
		expect(await said("/calendar history Greet")).toMatch(/2099-01-01 09:00.*completed/s);
		expect(await said("/po usage")).toMatch(/\d+ requests/);
		expect((await box.run(process.execPath, [join(ROOT, "commands/po-runner.js"), "list"])).stdout).toContain(
			"echo logged",
		);
		box.write({ mended: "" });
		expect([await said("/workflow resume"), box.read("log")]).toEqual([
			expect.stringContaining("completed · 2 of 2"),
			"first\n",
		]);
		expect((await box.request(["--domains", "kit"])).skills).toEqual(["one"]);
	});
});

test("every kind of session entry has a sample", () => {
	const source = globSync(`${ROOT}/extensions/**/*.ts`)
		.map((path) => readFileSync(path, "utf8"))
		.join();
	const samples = globSync(`${FIXTURES}/*/home/session.jsonl`)
		.map((path) => readFileSync(path, "utf8"))
		.join();
	const kinds = Array.from(
		source.matchAll(/new EntryKind<[^(]*\(\s*"([\w-]+)",\s*(\d+)/g),
		([, type, version]) => `"customType":"${type}","data":{"version":${version}`,
	);
	expect([kinds.length > 10, kinds.filter((kind) => !samples.includes(kind))]).toEqual([true, []]);
});
