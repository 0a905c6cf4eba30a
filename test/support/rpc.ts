import { once } from "node:events";

/** Drives a `pi --mode rpc` process. `answer` replies to dialogs; without it they are dismissed, and `null` leaves one open. */
export function rpcClient(child, answer = () => undefined) {
	const events = [];
	const waiters = new Set();
	let sent = 0;
	let pending = "";
	let stderr = "";
	const write = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
	const exited = once(child, "close");
	child.stdin.on("error", () => {});
	child.stderr.on("data", (chunk) => {
		stderr += chunk;
	});
	child.stdout.setEncoding("utf8").on("data", (chunk) => {
		const lines = (pending + chunk).split("\n");
		pending = lines.pop();
		for (const event of lines.map((line) => JSON.parse(line))) {
			events.push(event);
			if (["select", "confirm", "input", "editor"].includes(event.method)) {
				const value = answer(event);
				const reply = value === undefined ? { cancelled: true } : { value, confirmed: value };
				if (value !== null) write({ type: "extension_ui_response", id: event.id, ...reply });
			}
			for (const waiter of waiters) waiter(event);
		}
	});

	const next = (matches) =>
		new Promise((resolve, reject) => {
			const waiter = (event) => matches(event) && waiters.delete(waiter) && resolve(event);
			waiters.add(waiter);
			exited.then(() => reject(new Error(`Pi exited: ${stderr}`)));
		});
	const send = async (command) => {
		const id = String(++sent);
		const reply = next((event) => event.type === "response" && event.id === id);
		write({ id, ...command });
		const { success, error, data } = await reply;
		if (!success) throw new Error(error);
		return data;
	};
	const ui = (method, from = 0) => events.slice(from).filter((event) => event.method === method);

	return {
		child,
		events,
		next,
		send,
		answer: (id, value) => void write({ type: "extension_ui_response", id, value }),
		ui,
		/** Sends a prompt or command and waits for its end. Resolves to the notices that it caused. */
		async prompt(message) {
			const from = events.length;
			const settled = next((event) => event.type === "agent_settled");
			settled.catch(() => {});
			if ((await send({ type: "prompt", message })).disposition === "started") await settled;
			return ui("notify", from)
				.map((event) => event.message)
				.join("\n");
		},
		status: (key = "po") => ui("setStatus").findLast((event) => event.statusKey === key)?.statusText,
		async close() {
			child.stdin.end();
			await exited;
		},
	};
}
