import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, sandbox } from "./support/index.ts";

const pages = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)];
const examples = pages.flatMap((page) =>
	Array.from(readFileSync(join(ROOT, page), "utf8").matchAll(/```yaml\n(.*?)```/gs), ([, text]) => [page, text]),
);

test.each(examples)("a YAML example in %s loads as the file that its first line names", async (_page, text) => {
	const [, file] = /^# ((?:~\/)?\.po\/[\w./]+)\n/.exec(text);
	const box = await sandbox({ [file]: text });
	expect((await box.config()).diagnostics).toEqual([]);
	if (file.includes("workflow")) expect((await box.po(["workflow", "run", box.path(file), "--dry-run"])).code).toBe(0);
});
