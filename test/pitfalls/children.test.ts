import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { zstdDecompressSync } from "node:zlib";
import { expect, test } from "vitest";
import { heard, idIn } from "../features/team/support.ts";
import { sandbox, toolsOf } from "../support/index.ts";

test("a child that cannot start fails with the cause, for a subagent's parent and in a workflow's report", async () => {
	const box = await sandbox({
		"~/.pi/agent/extensions/once.ts": `export default () => {
			if (globalThis.hasLoaded) throw new Error("The port is taken.");
			globalThis.hasLoaded = true;
		};`,
		"~/.po/workflows/w.workflow.yml": { jobs: { a: { steps: [{ prompt: "Try" }] } } },
	});
	const child = box.model.track("Try");
	await toolsOf(box).call("subagent", { task: "Try" });
	await expect.poll(() => heard(box)).toMatch(/failed.*once\.ts failed to load.*The port is taken\./s);
	const { code, stdout, stderr } = await box.po(["workflow", "run", "w"]);
	expect([code, stdout + stderr, child.requests]).toEqual([1, expect.stringContaining("The port is taken."), []]);
});

/** Adds Pi's own Codex provider, on loopback. Its nth reply waits for `holds[n]`. */
async function addCodex(box) {
	const codex = { tiers: [], holds: [] };
	const server = createServer(async (request, response) => {
		const body = await buffer(request);
		const { service_tier } = JSON.parse(request.headers["content-encoding"] ? zstdDecompressSync(body) : body);
		await codex.holds[codex.tiers.push(service_tier) - 1];
		const event = { type: "response.completed", response: { status: "completed" } };
		response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${JSON.stringify(event)}\n\n`);
	});
	await once(server.listen(0, "127.0.0.1"), "listening");
	box.cleanups.push(() => void server.close());
	const apiKey = `e30.${btoa(JSON.stringify({ "https://api.openai.com/auth": { chatgpt_account_id: "a" } }))}.x`;
	const baseUrl = `http://127.0.0.1:${server.address().port}`;
	const { providers } = JSON.parse(box.read("~/.pi/agent/models.json"));
	providers["openai-codex"] = { baseUrl, api: "openai-codex-responses", apiKey, models: [{ id: "c" }] };
	box.write({ "~/.pi/agent/models.json": { providers } });
	box.settings({ transport: "sse" });
	return codex;
}

test.each([
	["off", "on", [undefined, "priority"]],
	["on", "off", ["priority", undefined]],
])("a subagent that starts with fast mode %s follows a switch to %s", async (first, second, tiers) => {
	const box = await sandbox();
	const codex = await addCodex(box);
	const { promise, resolve } = Promise.withResolvers();
	codex.holds.push(promise);
	const { pi, call } = toolsOf(box);
	// The parent is on Codex only for the switch, so that every request there is the child's.
	const fast = async (state) => {
		await pi.send({ type: "set_model", provider: "openai-codex", modelId: "c" });
		await pi.prompt(`/fast ${state}`);
		await pi.send({ type: "set_model", provider: "scripted", modelId: "m" });
	};
	await fast(first);
	const id = idIn(await call("subagent", { task: "Work", model: "openai-codex/c" }));
	await expect.poll(() => codex.tiers.length).toBe(1);
	await fast(second);
	await call("subagent", { action: "steer", id, message: "More." });
	resolve();
	await expect.poll(() => codex.tiers).toEqual(tiers);
	expect(box.model.requests.filter(({ body }) => "service_tier" in body)).toEqual([]);
});
