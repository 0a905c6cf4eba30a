import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { attempt, errorMessage } from "../../config/diagnostic.ts";
import { MiB } from "../../config/text-file.ts";
import { screenText, sendInput } from "./interact.ts";
import { toRecord } from "./records.ts";
import type { Run } from "./run.ts";
import { listRow } from "./status.ts";

/** One line of JSON from `po-runner`. The answer is a line, `ok` or an error, and then text until the end. */
export interface Request {
	action: "stop" | "input" | "follow";
	id: string;
	text?: string;
	keys?: string[];
}

export interface Control {
	path: string;
	close(): void;
}

/** A follower that falls this far behind is dropped, so that it cannot fill Pi's memory. */
const MAX_BACKLOG_BYTES = 8 * MiB;

/** Takes `po-runner`'s requests on a socket in a private folder. Runs work without it, so failing is silent. */
export function serveControl(find: (id: string) => Run): Control {
	// Not under ~/.po, because a socket's path may have only about 100 bytes.
	const path = attempt([], "", () => join(mkdtempSync(join(tmpdir(), "po-")), "control"));
	if (!path) return { path: "", close() {} };
	const server = createServer((socket) => {
		socket.on("error", () => {}).unref();
		createInterface({ input: socket })
			.on("error", () => {})
			.once("line", (line) => {
				answer(find, line, socket).catch((error) => socket.end(`${errorMessage(error).replaceAll("\n", " ")}\n`));
			});
	});
	server
		.on("error", () => {})
		.listen(path)
		.unref();
	return {
		path,
		close() {
			server.close();
			rmSync(dirname(path), { recursive: true, force: true });
		},
	};
}

async function answer(find: (id: string) => Run, line: string, socket: Socket): Promise<void> {
	const request = JSON.parse(line) as Request;
	const run = find(request.id);
	if (request.action === "stop") {
		await run.stop("stopped by the user");
		socket.end(`ok\n${listRow(toRecord(run))}\n`);
	} else if (request.action === "input") {
		await sendInput(run, request);
		socket.end(`ok\n${screenText(run)}\n`);
	} else {
		const left = new AbortController();
		const forward = (chunk: Buffer): void => {
			if (socket.writableLength > MAX_BACKLOG_BYTES)
				socket.end("\n[Too much output to follow.]\n", () => left.abort());
			else if (socket.writable) socket.write(chunk);
		};
		socket.on("close", () => left.abort()).write("ok\n");
		socket.write(run.log.recent());
		run.on("output", forward);
		await run.until(
			() => false,
			Infinity,
			left.signal,
			() => !run.isAlive,
		);
		run.off("output", forward);
		socket.end();
	}
}
