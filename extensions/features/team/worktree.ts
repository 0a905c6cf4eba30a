import { existsSync, mkdirSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { capture } from "../../../native/capture.ts";
import { errorMessage } from "../../config/diagnostic.ts";
import { findPlaces } from "../../config/places.ts";
import { withLock } from "../../session/store/lock.ts";

export interface Worktree {
	path: string;
	branch: string;
	/** The checkout that it was made from, and into which its work must be merged. */
	repository: string;
}

const TIMEOUT_SECONDS = 600;

/** Makes a run's worktree from HEAD, unless it is still there. Returns it with the folder that stands for `cwd`. */
export async function openWorktree(cwd: string, id: string): Promise<{ worktree: Worktree; folder: string }> {
	const { personal, repository } = findPlaces(cwd);
	const worktree = {
		path: join(personal, "worktrees", `${basename(repository)}-${id}`),
		branch: `po/${id}`,
		repository,
	};
	if (!existsSync(worktree.path)) {
		await git(cwd, "rev-parse", "--verify", "HEAD").catch(() =>
			Promise.reject(new Error("A worktree needs a Git repository with a commit.")),
		);
		const hasBranch = await git(cwd, "branch", "--list", worktree.branch);
		// --force takes the place of one whose folder was deleted by hand.
		const from = hasBranch
			? ["--force", worktree.path, worktree.branch]
			: ["-b", worktree.branch, worktree.path, "HEAD"];
		// Git reads the other worktrees' files as it adds one, and fails on those that are half written.
		await withLock(join(personal, "worktrees", ".lock"), () => git(cwd, "worktree", "add", "--no-checkout", ...from));
		await git(worktree.path, "checkout");
	}
	const folder = join(worktree.path, relative(repository, cwd));
	mkdirSync(folder, { recursive: true });
	return { worktree, folder };
}

/** Removes a worktree and its branch if all of its work is merged. If not, or in doubt, it says why it stays. */
export async function removeIfMerged(
	{ path, branch, repository }: Worktree,
	{ keepIgnored }: { keepIgnored: boolean },
): Promise<string | undefined> {
	try {
		if (await git(path, "status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none"))
			return "it has uncommitted changes";
		const head = await git(path, "rev-parse", "HEAD");
		if (await git(repository, "rev-list", "-1", head, `refs/heads/${branch}`, "--not", "HEAD"))
			return "it has unmerged commits";
		if (keepIgnored && (await git(path, "status", "--porcelain", "--untracked-files=normal", "--ignored")))
			return "it has ignored files";
		await git(repository, "worktree", "remove", path);
		await git(repository, "branch", "-d", branch);
		return undefined;
	} catch (error) {
		return existsSync(path) ? errorMessage(error) : undefined;
	}
}

/** The worktrees that Po has made for this repository, in any session. */
export async function listWorktrees(cwd: string): Promise<Worktree[]> {
	const { repository } = findPlaces(cwd);
	const listing = await git(cwd, "worktree", "list", "--porcelain", "-z");
	return [
		...listing.matchAll(/worktree ([^\0]*\/worktrees\/[^\0/]*-(\w+))\0HEAD \w+\0branch refs\/heads\/(po\/\2)\0/g),
	].map(([, path = "", , branch = ""]) => ({ path, branch, repository }));
}

async function git(cwd: string, ...args: string[]): Promise<string> {
	const { code, stdout, stderr } = await capture({
		file: "git",
		args,
		cwd,
		env: process.env,
		timeoutSeconds: TIMEOUT_SECONDS,
	});
	if (code !== 0) throw new Error(`git ${args[0]} failed: ${stderr.trim()}`);
	return stdout.trim();
}
