import {
	type AgentToolResult,
	type AgentToolUpdateCallback,
	createBashToolDefinition,
	type ExtensionToolContext,
	getShellConfig,
	truncateTail,
} from "@earendil-works/pi-coding-agent";
import { matchesKey } from "@earendil-works/pi-tui";
import { isFolder } from "../../catalog/disk.ts";
import { MiB } from "../../config/text-file.ts";
import type { Session } from "../../session/session.ts";
import { shellOptions } from "../../session/shell.ts";
import { screenResult, settle } from "./interact.ts";
import { filteredOutput, leftoverNote, paragraphs, RESULT_LIMITS, tailOf } from "./output.ts";
import type { Run } from "./run.ts";
import type { BashInput } from "./schemas.ts";
import type { StartOptions, Supervisor } from "./supervisor.ts";

export interface BashCall {
	input: BashInput;
	/** A script needs the command's result to go on, so its call never moves to the background by itself. */
	scripted: boolean;
	backgroundAfterSeconds: number;
	signal: AbortSignal | undefined;
	onUpdate: AgentToolUpdateCallback<undefined> | undefined;
	ctx: ExtensionToolContext;
}

const MAX_TIMEOUT_SECONDS = 2_147_483;
const UPDATE_MS = 100;
const HINT_AFTER_MS = 2000;
const BACKGROUND_KEY = "ctrl+b";
const STRUCTURED_BYTES = MiB;

export async function runBash(
	session: Session,
	supervisor: Supervisor,
	call: BashCall,
): Promise<AgentToolResult<undefined>> {
	const { input, signal, ctx } = call;
	const options = await startOptions(session, input, ctx);
	if (signal?.aborted) throw new Error("Command aborted");
	const run = await supervisor.start(options);
	if (run.terminal) await settle(run, 0, signal);
	else if (!input.background) await inForeground(run, call);
	if (signal?.aborted && !run.background) await run.stop("aborted");

	// With no pause between looking at the run and marking it, its end is told exactly once.
	const { exit } = run;
	run.reported = exit !== undefined;
	if (!exit) run.toBackground();
	const raw = (): string => (run.terminal ? screenResult(run) : tailOf(run.log, 0, RESULT_LIMITS));
	const output = (exit && !run.terminal && !call.scripted && (await filteredOutput(run, RESULT_LIMITS))) || raw();
	run.cursor.seen = run.log.size;
	const status = exit ? failureOf(run) : stillRunning(run, session.idles(ctx));
	return {
		content: [
			{
				type: "text",
				text: paragraphs(output || (exit && !run.stopReason && "(no output)"), leftoverNote(run), status),
			},
		],
		details: undefined,
		isError: exit !== undefined && status !== undefined,
		// As with Pi's bash, a script's call rejects if the command was cut short.
		structuredContent: run.stopReason ? undefined : structured(run, call.scripted),
	};
}

/** Has Pi's own `bash` work out the prefix and the `PI_*` variables, and takes over where it would spawn. */
async function startOptions(session: Session, input: BashInput, ctx: ExtensionToolContext): Promise<StartOptions> {
	// 0 is what a model gives when it must fill every field.
	const timeoutSeconds = input.timeout || undefined;
	if (timeoutSeconds && !(timeoutSeconds > 0 && timeoutSeconds <= MAX_TIMEOUT_SECONDS)) {
		throw new Error(`timeout must be between 0 and ${MAX_TIMEOUT_SECONDS} seconds.`);
	}
	if (!isFolder(ctx.cwd)) throw new Error(`Working directory does not exist: ${ctx.cwd}`);
	const settings = shellOptions(session);
	const { shell, args } = getShellConfig(settings.shellPath);
	const { promise, resolve } = Promise.withResolvers<Pick<StartOptions, "args" | "cwd" | "env">>();
	const stock = createBashToolDefinition(ctx.cwd, {
		...settings,
		operations: {
			async exec(script, cwd, { env = {} }) {
				resolve({ args: [...args, script], cwd, env });
				return { exitCode: 0 };
			},
		},
	});
	await stock.execute("", { command: input.command }, undefined, undefined, ctx);
	return {
		...(await promise),
		file: shell,
		command: input.command,
		timeoutSeconds,
		interactive: input.interactive ?? false,
	};
}

/** Streams the run to the TUI until it ends, passes the threshold, or the user sends it to the background. */
async function inForeground(
	run: Run,
	{ scripted, backgroundAfterSeconds, signal, onUpdate, ctx }: BashCall,
): Promise<void> {
	const movable = ctx.mode === "tui" && !scripted;
	const release = movable
		? ctx.ui.onTerminalInput((data) => {
				// Not consumed, so that the key reaches every run that is in the foreground.
				if (matchesKey(data, BACKGROUND_KEY)) run.toBackground();
				return undefined;
			})
		: undefined;
	let shown = "";
	const update = setInterval(() => {
		const hint =
			movable && Date.now() - run.startedAt > HINT_AFTER_MS && `(${BACKGROUND_KEY} to run in the background)`;
		const state = `${run.log.size} ${hint}`;
		if (state === shown) return;
		shown = state;
		const text = paragraphs(truncateTail(run.log.recent().toString()).content.trimEnd(), hint);
		onUpdate?.({ content: [{ type: "text", text }], details: undefined });
	}, UPDATE_MS);
	onUpdate?.({ content: [], details: undefined });
	await run.until(() => run.background, scripted ? Infinity : backgroundAfterSeconds * 1000, signal);
	clearInterval(update);
	release?.();
}

function stillRunning({ id, terminal }: Run, wakes: boolean): string {
	const how = terminal ? " Type into it with runs input." : "";
	const end = wakes
		? "You will be told when it ends."
		: "It is stopped when you finish, so use runs wait if you need its result.";
	return `[Running in the background as run ${id}.${how} ${end}]`;
}

function failureOf({ exit, stopReason, spec }: Run): string | undefined {
	if (stopReason === "timed out") return `Command timed out after ${spec.timeoutSeconds} seconds`;
	if (stopReason) return `Command ${stopReason}`;
	return exit?.code === 0 ? undefined : `Command exited with code ${exit?.code}`;
}

/** Pi's result for codemode scripts, with `run_id` in place of `exit_code` while the command is still running. */
function structured(
	{ id, log, exit, startedAt }: Run,
	scripted: boolean,
): AgentToolResult<undefined>["structuredContent"] {
	const all = scripted ? log.read() : log.recent();
	const half = STRUCTURED_BYTES / 2;
	const output = all.length > STRUCTURED_BYTES ? `${all.subarray(0, half)}\n[...]\n${all.subarray(-half)}` : `${all}`;
	const truncated = log.size > Math.min(all.length, STRUCTURED_BYTES);
	return {
		output,
		truncated,
		...(truncated && (log.failure ? { full_output_error: log.failure } : { full_output_path: log.path })),
		...(exit ? { exit_code: exit.code } : { run_id: id }),
		wall_time_seconds: Math.round(((exit?.at ?? Date.now()) - startedAt) / 100) / 10,
	};
}
