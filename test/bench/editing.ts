import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/sandbox.ts";
import { tagOf } from "../support/tools.ts";
import { interleaved, median, row, tokens } from "./measure.ts";
import { rivals } from "./tools.ts";

const PI_FILES = ["examples/extensions/todo.ts", "dist/core/skills.js", "docs/sdk.md", "dist/core/tools/grep.js"];

const OLD_LINES = `	const response = await fetch(url);
	if (!response.ok) {
		throw new Error("Request failed");
	}
	return response.json();`;
const NEW_LINES = `	const response = await fetch(url, { headers, signal: AbortSignal.timeout(timeoutMs) });
	if (!response.ok) {
		throw new HttpError(response.status, await response.text());
	}
	return userListSchema.parse(await response.json()).filter((user) => user.active);`;

const source = (count) =>
	Array.from({ length: count }, (_, i) => `\tconst value${i} = compute(input, ${i});\n`).join("");

async function* tokenCosts(sandbox) {
	const texts = PI_FILES.map((name) =>
		readFileSync(join(ROOT, "node_modules/@earendil-works/pi-coding-agent", name), "utf8"),
	);
	const path = "src/client.ts";
	const boxes = await rivals(sandbox, {
		...Object.fromEntries(texts.map((text, index) => [PI_FILES[index], text])),
		[path]: `${source(120)}${OLD_LINES}\n}\n`,
	});
	const [stock, po] = [boxes.stock.open(), boxes.po.open()];
	let read = 0;
	for (const name of PI_FILES) read += tokens((await po.call("read", { path: name })).text);
	const plain = texts.reduce((sum, text) => sum + tokens(text), 0);
	const bare = texts.reduce(
		(sum, text) =>
			sum +
			tokens(
				text
					.trimEnd()
					.split("\n")
					.map((line, i) => `${i + 1}\t${line}`)
					.join("\n"),
			),
		0,
	);
	yield row("`read`, tokens over plain text", "%", { stock: 0, po: (read / plain - 1) * 100, limit: 14 });
	yield row("The same for a number and a tab alone", "%", { po: (bare / plain - 1) * 100 });

	const cost = async (tools, args) => tokens(JSON.stringify(args)) + tokens((await tools.call("edit", args)).text);
	const tag = tagOf((await po.call("read", { path })).text);
	yield row(`\`edit\` of five lines to ${tokens(NEW_LINES)} tokens, call and result`, "tokens", {
		stock: await cost(stock, { path, edits: [{ oldText: OLD_LINES, newText: NEW_LINES }] }),
		po: await cost(po, { path, tag, edits: [{ from: 121, to: 125, content: NEW_LINES }] }),
		limit: 110,
	});
}

async function* times(sandbox, count) {
	const boxes = await rivals(sandbox, { "big.ts": source(count) });
	const [stock, po] = [boxes.stock.open(), boxes.po.open()];
	const path = "big.ts";
	const line = count / 2;
	const compare = async (name, ofStock, ofPo = ofStock) => {
		const samples = await interleaved(count > 10_000 ? 5 : 61, {
			stock: async (round) => (await stock.call(...(await ofStock(round)))).ms,
			po: async (round) => (await po.call(...(await ofPo(round)))).ms,
		});
		const limit = count === 10_000 ? median(samples.stock) * 1.25 : undefined;
		const label = `${name}, ${count.toLocaleString("en-US")} lines`;
		return row(label, "ms", { stock: median(samples.stock), po: median(samples.po), limit });
	};
	const byText = (base) => (round) => [
		"edit",
		{ path, edits: [{ oldText: `const value${base + round} =`, newText: `let changed${base + round} =` }] },
	];
	const byLine = async (round) => {
		const from = line + 101 + round;
		const tag = tagOf((await po.call("read", { path, offset: from, limit: 1 })).text);
		return ["edit", { path, tag, edits: [{ from, to: from, content: `\tlet changed = ${round};` }] }];
	};
	yield await compare("`edit` by text", byText(line));
	yield await compare("`edit` by line", byText(line + 100), byLine);
	yield await compare("`grep`", () => ["grep", { pattern: `value${line - 7} ` }]);
	yield await compare("`read`", () => ["read", { path }]);
	await Promise.all([stock.pi.close(), po.pi.close()]);
}

async function* memory(sandbox) {
	const boxes = await rivals(sandbox, { line: "x".repeat(10_000_000), huge: "" });
	const chunk = source(250_000);
	for (let size = 0; size < 1e9; size += chunk.length) appendFileSync(boxes.po.path("huge"), chunk);
	for (const [name, args] of [
		["a window of a 1 GB file", { path: boxes.po.path("huge"), offset: 10_000_000, limit: 100 }],
		["a 10 MB line", { path: "line" }],
	]) {
		const peak = async (box) => (await box.open().call("read", args)).mib;
		yield row(`Peak memory, \`read\` of ${name}`, "MiB", {
			stock: await peak(boxes.stock),
			po: await peak(boxes.po),
		});
	}
}

export default async function* (sandbox) {
	yield* tokenCosts(sandbox);
	for (const count of [10_000, 100_000, 1_000_000]) yield* times(sandbox, count);
	yield* memory(sandbox);
}
