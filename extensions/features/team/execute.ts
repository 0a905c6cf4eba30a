import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../../config/diagnostic.ts";
import { Child, type Outcome } from "../../session/children/child.ts";
import { tryLock } from "../../session/store/lock.ts";
import { takeNotes } from "./report.ts";
import type { Prepared } from "./request.ts";
import type { Run } from "./run.ts";
import type { Team } from "./team.ts";
import { openWorktree, removeIfMerged } from "./worktree.ts";

/** Takes a run that has its turn to its outcome. With `followUp`, it goes on from its transcript. */
export async function execute(
	team: Team,
	run: Run,
	signal: AbortSignal,
	prepared: Prepared,
	followUp?: string,
): Promise<Outcome> {
	if (!prepared.worktree) return converse(team, run, signal, prepared, followUp);
	const { worktree, folder } = await openWorktree(prepared.cwd, run.id);
	const place = `Its worktree is ${worktree.path}, on the branch ${worktree.branch}.`;
	team.update(run, { kept: place });
	const release = tryLock(`${worktree.path}.lock`);
	const instructions = `${prepared.instructions}\n\nYou have a Git worktree of your own, ${worktree.path}. Change nothing outside it, and commit your work there.`;
	const outcome = await converse(team, run, signal, { ...prepared, cwd: folder, instructions }, followUp);
	const reason = await removeIfMerged(worktree, { keepIgnored: true });
	release?.();
	team.update(run, { kept: reason ? `${place} It is kept because ${reason}.` : "" });
	return outcome;
}

async function converse(
	team: Team,
	run: Run,
	signal: AbortSignal,
	prepared: Prepared,
	followUp: string | undefined,
): Promise<Outcome> {
	const { record, line } = run;
	const { hooks, taskList, isPlanned, maxTurns = Infinity } = prepared;
	let turns = 0;
	const spent = new AbortController();
	try {
		const transcript = openTranscript(team, run, prepared);
		const goesOn = followUp && transcript.getBranch().some(({ type }) => type === "message");
		if (!goesOn) for (const message of prepared.conversation) transcript.appendMessage(message);
		run.transcript = transcript;
		team.update(run, { file: transcript.getSessionFile() });
		const spec = {
			...prepared,
			label: `${record.name} ${run.id}`,
			transcript,
			signal: AbortSignal.any([signal, spent.signal]),
			subagent: { id: run.id, type: record.name, line, hooks, taskList, isPlanned },
			onUsage({ totalTokens, cost }: { totalTokens: number; cost: { total: number } }) {
				record.tokens += totalTokens;
				record.cost += cost.total;
			},
			onTurn() {
				if (++turns > maxTurns) spent.abort(new Error(`It reached its limit of ${maxTurns} turns.`));
			},
		};
		return await Child.run(team.anchor, spec, async (child) => {
			let outcome = await child.prompt(goesOn ? followUp : record.request.task);
			// What came just as it ended must not be lost.
			while (!outcome.error && line.inbox.child.length > 0)
				outcome = await child.prompt(takeNotes(line, "child", "parent").join("\n\n"));
			record.model = child.model;
			return outcome.error || outcome.output ? outcome : { output: "", error: "It ended without an answer." };
		});
	} catch (error) {
		return { output: "", error: errorMessage(error) };
	}
}

function openTranscript(team: Team, { record, transcript }: Run, { cwd, sources }: Prepared): SessionManager {
	if (team.anchor.session.args.noSession) return transcript ?? SessionManager.inMemory(cwd);
	if (record.file && existsSync(record.file)) return SessionManager.open(record.file, undefined, cwd);
	const folder = join(sources.config.places.personal, "team", team.sessionId);
	mkdirSync(folder, { recursive: true, mode: 0o700 });
	return SessionManager.create(cwd, folder);
}
