import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const textOf = (content) =>
	typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");

/** A reply that calls tools: `calls(["read", { path }], ...)`. */
export const calls = (...list) => ({ calls: list });

function record(body) {
	const text = (role) => body.messages.filter((message) => message.role === role).map((m) => textOf(m.content));
	const system = [...text("system"), ...text("developer")];
	const skills = system.findLast((part) => part.includes("skills")) ?? "";
	return {
		body,
		at: performance.now(),
		system: system.join("\n"),
		skills: [...(/<skills>(.*)<\/skills>/s.exec(skills)?.[1] ?? "").matchAll(/^- (\S+?)(?: \(.*?\))?: /gm)].map(
			(m) => m[1],
		),
		tools: (body.tools ?? []).map((tool) => tool.function.name),
		user: text("user").at(-1),
		users: text("user"),
		results: text("tool"),
		result: text("tool").at(-1),
	};
}

/**
 * An OpenAI-compatible model on loopback that records each request. It answers from `script`, whose items are
 * text, `calls(...)`, `{text, finish, status}` or a function of the request, and with "ok" once that is empty.
 * Requests for a summary have `summaries.requests` and `summaries.script` of their own.
 */
export async function startModel() {
	const requests = [];
	const script = [];
	const summaries = { requests: [], script: [] };
	const tracks = [];
	let callCount = 0;
	const server = createServer(async (incoming, response) => {
		// Pi hangs up on a background summary when it exits, perhaps in the middle of the upload.
		const body = await json(incoming).catch((error) => (incoming.complete ? Promise.reject(error) : undefined));
		if (!body) return;
		const request = record(body);
		const own = request.system.includes("summarization assistant")
			? summaries
			: (tracks.find(({ matches }) => matches(request)) ?? { requests, script });
		own.requests.push(request);
		let reply = own.script.shift() ?? "ok";
		if (typeof reply === "function") reply = (await reply(request)) ?? "ok";
		if (reply.status) return response.writeHead(reply.status).end("{}");
		const tool_calls = reply.calls?.map(([name, args], index) => ({
			index,
			id: `call_${++callCount}`,
			type: "function",
			function: { name, arguments: JSON.stringify(args) },
		}));
		const choices = [
			{ delta: { role: "assistant", tool_calls, content: tool_calls ? reply.text : (reply.text ?? reply) } },
			{ delta: {}, finish_reason: reply.finish ?? (tool_calls ? "tool_calls" : "stop") },
		];
		response.writeHead(200, { "content-type": "text/event-stream" });
		for (const choice of choices)
			response.write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`);
		const usage = { prompt_tokens: Math.ceil(JSON.stringify(request.body).length / 4), completion_tokens: 10 };
		response.write(`data: ${JSON.stringify({ choices: [], usage })}\n\n`);
		response.end("data: [DONE]\n\n");
	});
	await once(server.listen(0, "127.0.0.1"), "listening");
	return {
		requests,
		script,
		summaries,
		/** A script of its own for the sessions that were given a prompt starting with `start`, as a child is. */
		track(start, ...replies) {
			tracks.push({
				matches: ({ users }) => users.some((text) => text.startsWith(start)),
				requests: [],
				script: replies,
			});
			return tracks.at(-1);
		},
		url: `http://127.0.0.1:${server.address().port}/v1`,
		get last() {
			return requests.at(-1);
		},
		close() {
			server.closeAllConnections();
			server.close();
		},
	};
}
