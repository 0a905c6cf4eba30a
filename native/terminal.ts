import type { Child, Launch } from "./shell.ts";

export interface Screen {
	lines: string[];
	cursor: { row: number; column: number };
	scrolled: boolean;
}

export interface Terminal extends Child {
	write(data: string): void;
	resize(columns: number, rows: number): void;
	screen(): Screen;
	/** Resolves once all output so far is on the screen. */
	flush(): Promise<void>;
	/** Whether the program has asked for the other spelling of the arrow keys. */
	applicationKeys(): boolean;
}

export const TERMINAL_SIZE = { cols: 120, rows: 40 };

/** The emulator is slower than a program can be, so the program waits beyond this much unrendered output. */
const MAX_BACKLOG_BYTES = 256 * 1024;

/** Runs a program on a pseudo-terminal, with an emulator that keeps its screen. */
export async function spawnOnTerminal({ file, args, cwd, env, onData }: Launch): Promise<Terminal> {
	const [pty, xterm] = await Promise.all([import("@lydell/node-pty"), import("@xterm/headless")]).catch(noBackend);
	const emulator = new xterm.default.Terminal({
		...TERMINAL_SIZE,
		scrollback: 1,
		allowProposedApi: true,
		logLevel: "off",
	});
	const options = { ...TERMINAL_SIZE, name: "xterm-256color", cwd, env, encoding: null };
	const child = await Promise.resolve()
		.then(() => pty.spawn(file, args, options))
		.catch(noBackend);
	let alive = true;
	let backlog = 0;
	child.onData((data) => {
		const chunk = Buffer.from(data);
		onData(chunk);
		backlog += chunk.length;
		if (backlog > MAX_BACKLOG_BYTES) child.pause();
		emulator.write(chunk, () => {
			backlog -= chunk.length;
			if (backlog === 0) child.resume();
		});
	});
	const write = (data: string): void => void (alive && child.write(data));
	// Programs ask the terminal questions, such as where its cursor is, and wait for the answer.
	emulator.onData(write);
	const flush = (): Promise<void> => new Promise((resolve) => emulator.write("", resolve));
	const exited = new Promise<number>((resolve) =>
		child.onExit(({ exitCode, signal }) => {
			alive = false;
			void flush().then(() => resolve(signal ? 128 + signal : exitCode));
		}),
	);
	return {
		pid: child.pid,
		exited,
		closed: exited,
		write,
		flush,
		applicationKeys: () => emulator.modes.applicationCursorKeysMode,
		resize(columns, rows) {
			if (!alive || (columns === emulator.cols && rows === emulator.rows)) return;
			child.resize(columns, rows);
			emulator.resize(columns, rows);
		},
		screen() {
			const { active } = emulator.buffer;
			const line = (row: number): string => active.getLine(active.baseY + row)?.translateToString(true) ?? "";
			const lines = Array.from({ length: emulator.rows }, (_, row) => line(row));
			return { lines, cursor: { row: active.cursorY, column: active.cursorX }, scrolled: active.baseY > 0 };
		},
	};
}

function noBackend(error: Error): never {
	throw new Error(
		`Interactive runs need the package @lydell/node-pty, which failed: ${error.message.split("\n", 1)[0]}\n` +
			"Reinstall Po with npm's optional dependencies on. Commands without interactive still work.",
	);
}
