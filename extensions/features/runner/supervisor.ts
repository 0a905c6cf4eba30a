import { EventEmitter } from "node:events";
import { existsSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { endTrees, MARK_VARIABLE, type Tree } from "../../../native/process-tree.js";
import { type Launch, spawnPiped } from "../../../native/shell.ts";
import { spawnOnTerminal } from "../../../native/terminal.ts";
import { startWatchdog } from "../../../native/watchdog.ts";
import { unknownName } from "../../config/names.ts";
import { packFile } from "../../config/pack.ts";
import { MiB } from "../../config/text-file.ts";
import type { BackgroundWork } from "../../session/background.ts";
import { oneLine } from "../../session/figures.ts";
import { newId } from "../../session/ids.ts";
import { pruneAfterWrite } from "../../session/prune.ts";
import { type Control, serveControl } from "./control.ts";
import { HEAD_BYTES, RunLog } from "./log.ts";
import { isLive, readRecord, saveRecord, toRecord } from "./records.ts";
import { GRACE_MS, Run } from "./run.ts";

export interface StartOptions extends Omit<Launch, "onData"> {
	command: string;
	timeoutSeconds: number | undefined;
	interactive: boolean;
}

const MAX_LIVE_RUNS = 256;
const MAX_ENDED_RUNS = 100;
const LOG_CAPS = { bytes: 1024 * MiB, days: 7 };
const LEFTOVER_POLL_MS = 1000;

/** The runs of one session. It knows nothing of Pi, so that it can outlive a reload. */
export class Supervisor extends EventEmitter<{ change: [] }> implements BackgroundWork {
	private readonly runs = new Map<string, Run>();
	private readonly published = new WeakSet<Run>();
	private readonly starting = new Set<Tree>();
	private readonly folder: string;
	private readonly watchdog = startWatchdog(packFile("native/reaper.js"));
	private control: Control | undefined;
	private poll: NodeJS.Timeout | undefined;

	constructor(folder: string) {
		super();
		this.folder = folder;
	}

	/** The runs that are going, and the latest of those that ended in the background. */
	list(): Run[] {
		return [...this.runs.values()];
	}

	running(): { description: string; startedAt: number }[] {
		const runs = this.list().filter(({ background, exit }) => background && !exit);
		return runs.map((run) => ({
			description: `run ${run.id}: ${oneLine(run.spec.command)}`,
			startedAt: run.startedAt,
		}));
	}

	find(id: string): Run {
		const run = this.runs.get(id.trim().toLowerCase());
		if (!run) throw new Error(this.runs.size > 0 ? unknownName("run", id, this.runs.keys()) : "There are no runs.");
		return run;
	}

	async start({ command, timeoutSeconds, interactive, ...launch }: StartOptions): Promise<Run> {
		if (this.live().length + this.starting.size >= MAX_LIVE_RUNS) {
			throw new Error(`${MAX_LIVE_RUNS} runs are going, which is the limit. Stop some first.`);
		}
		const id = this.unusedId();
		const mark = `<${process.pid}:${id}>`;
		// A Pi inside a run adds its marks to those that it inherits, so both can find the process.
		const env = { ...launch.env, [MARK_VARIABLE]: (launch.env[MARK_VARIABLE] ?? "") + mark };
		const onData = (chunk: Buffer): void => {
			log.append(chunk);
			run.emit("output", chunk);
		};
		// Pi may die before it learns the shell's ID. Until then, the watchdog goes by the mark alone.
		const marked: Tree = { mark, pid: 0, started: uptime(), shell: "group-gone" };
		this.starting.add(marked);
		this.guard(this.live());
		const child = await (interactive ? spawnOnTerminal : spawnPiped)({ ...launch, env, onData }).catch((error) => {
			this.starting.delete(marked);
			throw error;
		});
		this.starting.delete(marked);
		// The log is opened while the shell starts. No output is read before this turn of the event loop ends.
		const log = new RunLog(join(this.folder, `${id}.log`));
		const run = new Run({ id, mark, command, cwd: launch.cwd, timeoutSeconds, log }, child);
		this.runs.set(id, run);
		this.changed(run.on("change", this.changed.bind(this, run)));
		return run;
	}

	async end(): Promise<void> {
		this.removeAllListeners();
		const live = this.live();
		for (const run of live) if (!run.exit) run.stopReason ??= "stopped";
		// One search serves all runs. It covers the shells' groups and every process with one of the marks.
		const trees = live.map(({ tree }) => tree);
		await endTrees(trees, GRACE_MS);
		await Promise.all(live.map((run) => run.until(() => false, GRACE_MS)));
		for (const run of live) run.refresh({ force: true });
		clearInterval(this.poll);
		this.control?.close();
		this.watchdog.dismiss();
	}

	private live(): Run[] {
		return this.list().filter(({ isAlive }) => isAlive);
	}

	private guard(live: Run[]): void {
		this.watchdog.guard([...this.starting, ...live.map(({ tree }) => tree)]);
	}

	private changed(run: Run): void {
		const live = this.live();
		this.guard(live);
		// A run that ended inside its call has nothing more to tell.
		if (run.background || run.leftovers.length > 0 || this.published.has(run)) this.publish(run);
		else if (run.exit) this.runs.delete(run.id);
		const ended = this.list().filter(({ isAlive, reported }) => !isAlive && reported);
		for (const { id } of ended.slice(0, -MAX_ENDED_RUNS)) this.runs.delete(id);

		if (live.some(({ exit }) => exit)) {
			this.poll ??= setInterval(() => {
				for (const other of this.live()) other.refresh();
			}, LEFTOVER_POLL_MS).unref();
		} else {
			clearInterval(this.poll);
			this.poll = undefined;
		}
		if (!run.isAlive) this.pruneAfter(run);
		this.emit("change");
	}

	private publish(run: Run): void {
		this.published.add(run);
		this.control ??= serveControl((id) => this.find(id));
		saveRecord(this.folder, { ...toRecord(run), owner: { pid: process.pid, socket: this.control.path } });
	}

	private pruneAfter({ log }: Run): void {
		void pruneAfterWrite(this.folder, Math.min(log.size, HEAD_BYTES), LOG_CAPS, (name) => {
			const record = readRecord(this.folder, name.replace(/\..*/, ""));
			return record !== undefined && isLive(record);
		});
	}

	private unusedId(): string {
		const id = newId();
		return this.runs.has(id) || existsSync(join(this.folder, `${id}.log`)) ? this.unusedId() : id;
	}
}
