import { existsSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { pruneAfterWrite } from "../../extensions/session/prune.ts";
import { sandbox } from "../support/index.ts";

test("a folder is pruned after the first write, and then only with each sixteenth of its cap", async () => {
	const box = await sandbox();
	const prunes = async (bytes) => {
		box.write({ "logs/old": "" });
		utimesSync(box.path("logs/old"), 0, 0);
		await pruneAfterWrite(box.path("logs"), bytes, { bytes: 1_600_000, days: 1 });
		return !existsSync(box.path("logs/old"));
	};
	const results = [];
	for (const bytes of [1, 1, 50_000, 50_000, 1]) results.push(await prunes(bytes));
	expect(results).toEqual([true, false, false, true, false]);
});
