import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { zstdDecompressSync } from "node:zlib";
import { expect, test } from "vitest";
import { sandbox } from "../support/index.ts";

/** Pi's own Codex provider, pointed at a server on loopback whose replies name `codex.tier`. */
async function codexBox() {
	const box = await sandbox();
	const codex = { bodies: [], tier: "default" };
	const server = createServer(async (request, response) => {
		const body = await buffer(request);
		codex.bodies.push(JSON.parse(request.headers["content-encoding"] ? zstdDecompressSync(body) : body));
		const usage = { input_tokens: 1_000_000, output_tokens: 0, total_tokens: 1_000_000 };
		const event = { type: "response.completed", response: { status: "completed", service_tier: codex.tier, usage } };
		response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${JSON.stringify(event)}\n\n`);
	});
	await once(server.listen(0, "127.0.0.1"), "listening");
	box.cleanups.push(() => void server.close());
	const apiKey = `e30.${btoa(JSON.stringify({ "https://api.openai.com/auth": { chatgpt_account_id: "a" } }))}.x`;
	const models = [{ id: "c", contextWindow: 10_000_000, cost: { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 } }];
	const { providers } = JSON.parse(box.read("~/.pi/agent/models.json"));
	const baseUrl = `http://127.0.0.1:${server.address().port}`;
	box.write({
		"~/.pi/agent/models.json": {
			providers: { ...providers, "openai-codex": { baseUrl, api: "openai-codex-responses", apiKey, models } },
		},
	});
	box.settings({ defaultProvider: "openai-codex", defaultModel: "c", transport: "sse" });
	return { box, codex };
}

test("/fast asks Codex alone for priority, at the right cost, and is kept on resume but not in a new session", async () => {
	const { box, codex } = await codexBox();
	let pi = box.rpc();
	const ask = async () => {
		await pi.prompt("hi");
		const { messages } = await pi.send({ type: "get_messages" });
		return [codex.bodies.at(-1).service_tier, messages.at(-1).usage.cost.total];
	};
	expect(await ask()).toEqual([undefined, 1]);
	await pi.prompt("/fast on");
	expect([await ask(), pi.status()]).toEqual([["priority", 2], expect.stringContaining("fast")]);
	expect((await pi.send({ type: "get_session_stats" })).cost).toBe(3);
	await pi.close();
	pi = box.rpc(["--continue"]);
	codex.tier = "priority";
	expect(await ask()).toEqual(["priority", 2]);
	await pi.send({ type: "set_model", provider: "scripted", modelId: "m" });
	await pi.prompt("hi");
	expect(box.model.last.body).not.toHaveProperty("service_tier");
	await pi.prompt("/fast off");
	expect(await pi.prompt("/fast on")).toContain("needs a model of the provider openai-codex");
	await pi.send({ type: "set_model", provider: "openai-codex", modelId: "c" });
	await pi.prompt("/fast on");
	await pi.send({ type: "new_session" });
	await pi.send({ type: "set_model", provider: "openai-codex", modelId: "c" });
	expect((await ask())[0]).toBeUndefined();
});
