import { existsSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { calls, sandbox } from "../../support/index.ts";
import { delegate } from "./support.ts";

const COMMIT = "git add -A && git -c user.name=t -c user.email=t@example.com commit -qm work";

test("a worktree stays for as long as it holds unmerged work", async () => {
	const box = await sandbox({ "a.txt": "a\n" });
	expect(await delegate(box, { task: "Early", worktree: true })).toContain("needs a Git repository with a commit");
	await box.run("sh", ["-c", COMMIT]);
	box.model.track("Commit", calls(["bash", { command: `cat a.txt > b.txt && ${COMMIT}` }]));
	box.model.track("Draft", calls(["write", { path: "c.txt", content: "c" }]));
	box.model.track("Look");
	const told = await delegate(
		box,
		["Commit", "Draft", "Look"].map((task) => ({ task, worktree: true })),
	);
	const [, branch] = /on the branch (\S+)\. It is kept because it has unmerged commits/.exec(told);
	expect(told).toContain("it has uncommitted changes");
	expect(readdirSync(box.repo).sort()).toEqual([".git", "a.txt"]);
	expect(readdirSync(box.path("~/.po/worktrees"))).toHaveLength(2);

	expect((await box.pi(["-p", "/team clean"])).stdout).not.toContain("Removed");
	await box.run("git", ["merge", branch]);
	const { stdout } = await box.pi(["-p", "/team clean"]);
	expect(box.read("b.txt")).toBe("a\n");
	expect(stdout).toContain("Removed");
	expect(existsSync(`${/Kept (\S+):/.exec(stdout)[1]}/c.txt`)).toBe(true);
});
