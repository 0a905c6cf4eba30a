import { EventEmitter } from "node:events";
import { uptime } from "node:os";
import { endTrees, membersOf, reaches, type Tree } from "../../../native/process-tree.js";
import { listProcesses } from "../../../native/processes.js";
import type { Child } from "../../../native/shell.ts";
import type { Terminal } from "../../../native/terminal.ts";
import { type RunLog, TAIL_BYTES } from "./log.ts";

export interface RunSpec {
	id: string;
	mark: string;
	/** As the model wrote it. */
	command: string;
	cwd: string;
	timeoutSeconds: number | undefined;
	log: RunLog;
}

export type StopReason = "timed out" | "aborted" | "stopped" | "stopped by the user";

export const GRACE_MS = 1000;
/** Within this time, process IDs cannot have come round again to the shell's. */
const NO_WRAP_MS = 5000;

/** One command, from its start until its last process has gone. */
export class Run extends EventEmitter<{ change: []; output: [Buffer] }> {
	readonly spec: RunSpec;
	readonly tree: Tree;
	readonly terminal: Terminal | undefined;
	readonly startedAt = Date.now();
	/** Set when the shell has exited and, after a `stop`, its processes have gone. */
	exit: { code: number; at: number } | undefined;
	stopReason: StopReason | undefined;
	/** What still runs though the shell has exited. */
	leftovers: { pid: number; command: string }[] = [];
	/** Whether the call that started the run has returned before its end. */
	background = false;
	/** Whether the model has been told of the end. */
	reported = false;
	/** How many tool calls are about to tell the model the run's state. */
	watchers = 0;
	/** How far the model has read the log, and how far `wait` has searched it. */
	readonly cursor = { seen: 0, searched: 0 };
	/** Whether every process has let go of the output. */
	isClosed = false;
	private stopping: Promise<void> | undefined;

	constructor(spec: RunSpec, child: Child | Terminal) {
		super();
		this.setMaxListeners(0);
		this.spec = spec;
		this.terminal = "screen" in child ? child : undefined;
		this.tree = { mark: spec.mark, pid: child.pid, started: uptime(), shell: "running" };
		const { timeoutSeconds, log } = spec;
		const timer = timeoutSeconds && setTimeout(() => void this.stop("timed out"), timeoutSeconds * 1000);
		void child.closed.then(() => {
			this.isClosed = true;
			log.close();
		});
		void child.exited.then(async (code) => {
			clearTimeout(timer);
			this.tree.shell = "exited";
			await this.stopping;
			log.flushTail();
			this.checkGroup();
			// Off Linux a search means starting `ps`, which is worth it only with a sign of life.
			if (process.platform === "linux" || !this.isClosed || this.tree.shell === "exited") this.findLeftovers();
			this.exit = { code, at: Date.now() };
			this.emit("change");
		});
	}

	get id(): string {
		return this.spec.id;
	}

	get log(): RunLog {
		return this.spec.log;
	}

	get isAlive(): boolean {
		return !this.exit || this.leftovers.length > 0;
	}

	/** Ends the whole tree, or what is left of it. */
	async stop(reason: StopReason): Promise<void> {
		if (this.tree.shell === "running") this.stopReason ??= reason;
		this.stopping ??= endTrees([this.tree], GRACE_MS).finally(() => {
			this.stopping = undefined;
		});
		await this.stopping;
		// A shell that has become another user's, as under sudo, cannot be ended. That must not hang the caller.
		await this.until(() => false, GRACE_MS);
		this.refresh({ force: true });
	}

	toBackground(): void {
		this.background = true;
		this.emit("change");
	}

	/** Looks again at which leftovers still run. */
	refresh({ force = false } = {}): void {
		if (this.leftovers.length === 0) return;
		this.checkGroup();
		if (!force && this.leftovers.every(({ pid }) => reaches(pid, 0))) return;
		this.findLeftovers();
		this.emit("change");
	}

	/** Waits until `isMet`, which is asked on each change and as output comes, or the end, the time or an abort. */
	until(
		isMet: () => boolean,
		ms: number,
		signal?: AbortSignal,
		isOver = (): boolean => this.exit !== undefined,
	): Promise<void> {
		return new Promise((resolve, reject) => {
			let soon: NodeJS.Timeout | undefined;
			const finish = (settle: () => void): void => {
				for (const timer of [deadline, soon]) clearTimeout(timer);
				this.off("change", check).off("output", checkSoon);
				signal?.removeEventListener("abort", check);
				settle();
			};
			const check = (): void => {
				unchecked = 0;
				try {
					if (isMet() || isOver() || signal?.aborted) finish(resolve);
				} catch (error) {
					finish(() => reject(error));
				}
			};
			let unchecked = 0;
			const checkSoon = ({ length }: Buffer): void => {
				unchecked += length;
				// Past the log's cap, a flood would push output out of memory before it is looked at.
				if (unchecked > TAIL_BYTES / 2) check();
				soon ??= setTimeout(() => {
					soon = undefined;
					check();
				}, 20);
			};
			const deadline = Number.isFinite(ms)
				? setTimeout(() => finish(resolve), Math.min(ms, 2 ** 31 - 1))
				: undefined;
			this.on("change", check).on("output", checkSoon);
			signal?.addEventListener("abort", check);
			check();
		});
	}

	/** Once the group is seen empty, its ID may become anyone's. */
	private checkGroup(): void {
		if (!reaches(-this.tree.pid, 0)) this.tree.shell = "group-gone";
	}

	private findLeftovers(): void {
		const table = listProcesses(Date.now() - this.startedAt < NO_WRAP_MS ? this.tree.pid : 0);
		this.leftovers = membersOf([this.tree], table).map(({ pid, command }) => ({
			pid,
			command: command.slice(0, 80),
		}));
	}
}
