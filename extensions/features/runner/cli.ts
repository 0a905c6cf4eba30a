import { once } from "node:events";
import { createReadStream, existsSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { errorMessage } from "../../config/diagnostic.ts";
import { unknownName } from "../../config/names.ts";
import { findPlaces } from "../../config/places.ts";
import { inert, inertCode, writeOut } from "../../session/output.ts";
import type { Request } from "./control.ts";
import { plain } from "./plain.ts";
import { isLive, type RunRecord, readRecords, runsFolder } from "./records.ts";
import { listRow, stateOf } from "./status.ts";

const MAX_ENDED_LISTED = 20;
const USAGE = `po-runner: the background runs of every Pi session

  po-runner list
  po-runner logs ID [-f]               Print the log. -f follows it until the run ends.
  po-runner stop ID
  po-runner input ID [TEXT] [--key K]  Type TEXT and Enter, or TEXT and the keys. Prints the screen.`;

/** The `po-runner` program. Pi loads it as an extension, which is how it gets TypeScript, and never starts. */
export default async function cli(): Promise<never> {
	try {
		await run(process.argv.slice(process.argv.indexOf("--") + 1));
		process.exit(0);
	} catch (error) {
		console.error(`po-runner: ${inert(errorMessage(error))}`);
		process.exit(1);
	}
}

async function run(args: string[]): Promise<void> {
	const options = {
		follow: { type: "boolean", short: "f" },
		key: { type: "string", multiple: true },
		help: { type: "boolean", short: "h" },
	} as const;
	const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
	const [action = "list", id = "", ...words] = positionals;
	const folder = runsFolder(findPlaces(process.cwd()).personal);
	const records = readRecords(folder);
	if (values.help) return writeOut(`${USAGE}\n`);
	if (action === "list") return writeOut(`${list(records)}\n`);
	if (!["logs", "stop", "input"].includes(action) || !id) throw new Error(USAGE);

	const record = records.find((candidate) => candidate.id === id);
	const log = join(folder, `${id}.log`);
	const isFollowed = values.follow && record && isLive(record);
	if (action === "logs" && !isFollowed && /^\w+$/.test(id) && existsSync(log)) return print(createReadStream(log));
	const ids = records.map((candidate) => candidate.id);
	if (!record) throw new Error(unknownName("run", id, ids));
	if (!isLive(record)) throw new Error(`Run ${id} has ended.`);
	const keys = values.key ?? ["enter"];
	return print(
		ask(record, {
			action: action === "logs" ? "follow" : (action as Request["action"]),
			id,
			text: words.join(" "),
			keys,
		}),
	);
}

function list(records: RunRecord[]): string {
	const live = records.filter(isLive);
	const ended = records.filter((record) => !live.includes(record)).slice(-MAX_ENDED_LISTED);
	const rows = [
		...ended.map((record) =>
			listRow({ ...record, leftovers: [] }, record.exit ? stateOf(record) : "ended with its session"),
		),
		...live.map((record) => listRow(record)),
	];
	return rows.join("\n") || "There are no runs.";
}

async function* ask({ owner }: RunRecord, request: Request): AsyncGenerator<Buffer> {
	const socket = connect(owner?.socket ?? "");
	await once(socket, "connect").catch(() => Promise.reject(new Error("The run's session does not answer.")));
	socket.write(`${JSON.stringify(request)}\n`);
	let accepted = false;
	for await (const chunk of socket as AsyncIterable<Buffer>) {
		if (!accepted && !chunk.toString().startsWith("ok\n")) throw new Error(chunk.toString().trim());
		yield chunk.subarray(accepted ? 0 : 3);
		accepted = true;
	}
}

/** A pipe gets the raw bytes. A terminal gets only text, since it would obey the run's escape sequences. */
async function print(chunks: AsyncIterable<Buffer>): Promise<void> {
	const decoder = new TextDecoder();
	const text = (chunk: Buffer): string => inertCode(plain(decoder.decode(chunk, { stream: true })));
	for await (const chunk of chunks) await writeOut(process.stdout.isTTY ? text(chunk) : chunk);
}
