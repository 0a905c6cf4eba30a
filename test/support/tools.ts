import { calls } from "./model.ts";

export const tagOf = (result) => /^\[.*#(\w+)\]$/m.exec(result)?.[1];

/** Has the scripted model call tools in a running `pi`. `call` gives one result; `together` one for each call. */
export function toolsOf(box, pi = box.rpc()) {
	const together = async (...list) => {
		box.model.script.push(calls(...list));
		await pi.prompt("go");
		return box.model.last.results.slice(-list.length);
	};
	const call = async (name, args) => (await together([name, args]))[0];
	return { pi, call, together, tag: async (path, more) => tagOf(await call("read", { path, ...more })) };
}
