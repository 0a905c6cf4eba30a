import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { spawnOnTerminal } from "../../../native/terminal.ts";
import { attempt } from "../../config/diagnostic.ts";
import { findPlaces } from "../../config/places.ts";
import { runsFolder } from "./records.ts";

/** Throws if the runner would lack its terminal or its logs. */
export async function checkRunner(cwd: string): Promise<void> {
	await (await spawnOnTerminal({ file: "/bin/sh", args: ["-c", ":"], cwd, env: {}, onData() {} })).exited;
	let folder = runsFolder(findPlaces(cwd).personal);
	while (!existsSync(folder)) folder = dirname(folder);
	const isWritable = attempt([], folder, () => accessSync(folder, constants.W_OK) ?? true);
	if (!isWritable) throw new Error(`Logs cannot be written in ${folder}. Make it writable, or set PO_HOME.`);
}
