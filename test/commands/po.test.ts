import { cpSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PO, ROOT, sandbox, skill, twoDomains } from "../support/index.ts";

test("po init writes starters that load as no files do, and keeps existing ones unless forced", async () => {
	const box = await sandbox();
	const { reasons: _, ...before } = await box.explain();
	expect((await box.po(["init"])).stdout.match(/^Wrote /gm)).toHaveLength(4);
	expect(await box.explain()).toMatchObject({ tokens: before.tokens, domains: before.domains, diagnostics: [] });
	expect(box.read("~/.po/modes.yaml")).toContain("$schema=./schemas/modes.json");
	expect(readdirSync(box.path("~/.po/schemas"))).toHaveLength(4);

	box.write({ "~/.po/config.yaml": "broken: [" });
	expect(await box.po(["init"])).toMatchObject({ code: 0, stdout: expect.stringContaining("Kept") });
	expect(box.read("~/.po/config.yaml")).toBe("broken: [");
	await box.po(["init", "--force"]);
	expect(box.read("~/.po/config.yaml.bak")).toBe("broken: [");
	expect((await box.explain()).diagnostics).toEqual([]);
});

test("/po init --local writes files at the Git root that override nothing", async () => {
	const box = await twoDomains();
	box.write({ "~/.po/config.yaml": "selection: { domains: [a], majorMode: minimal }", "src/x": "" });
	await box.pi(["-p", "/po init --local"], { cwd: box.path("src") });
	expect(readdirSync(box.path(".po"))).toContain("domains.yaml");
	expect(await box.explain(["--approve"])).toMatchObject({ majorMode: "minimal", domains: ["a"], diagnostics: [] });
});

test("po init --local writes through no link that the repository holds", async () => {
	const box = await sandbox({ "~/victim/config.json": "mine", ".po/x": "" });
	symlinkSync(box.path("~/victim"), box.path(".po/schemas"));
	expect(await box.po(["init", "--local"])).toMatchObject({ code: 1, stderr: expect.stringContaining("is a link") });
	expect(box.read("~/victim/config.json")).toBe("mine");
});

test("po plugins lists the catalog, a remote entry without a path, and reads no standard input", async () => {
	const plugins = Array.from({ length: 3000 }, (_, i) => ({
		name: `r${i}`,
		source: { source: "github", repo: "a/b" },
	}));
	const box = await sandbox({
		"~/.po/domains.yaml": { plugins: { roots: ["plugins"] } },
		"~/.po/plugins/kit/skills/x/SKILL.md": skill("x"),
		"~/.agents/plugins/marketplace.json": { name: "mine", plugins },
	});
	const listed = JSON.parse((await box.po(["plugins", "--json"], { stdio: "pipe" })).stdout);
	expect(listed).toHaveLength(3002);
	expect([listed[0], listed[2]]).toEqual([{ id: "kit", path: box.path("~/.po/plugins/kit") }, { id: "r0@mine" }]);
	expect(await box.po(["plugins", "--jsn"])).toMatchObject({ code: 1, stderr: expect.stringContaining('"--json"') });
});

test("po passes other arguments to Pi, and keeps the prompt after --no-domains", async () => {
	const box = await twoDomains({ packages: [] });
	expect(await box.po(["-p", "--no-domains", "hello"])).toMatchObject({ code: 0, stdout: "ok\n" });
	expect(box.model.last).toMatchObject({ user: "hello", skills: [] });
	expect((await box.po(["--version"])).stdout).toMatch(/^1\.11/);
	expect(await box.po(["list"])).toMatchObject({ code: 0, stdout: expect.stringContaining("No packages") });
});

test("po works when Pi has another copy of the pack installed", async () => {
	const box = await twoDomains();
	const copy = join(box.root, "copy");
	for (const name of ["extensions", "native", "prompts", "schemas", "package.json"]) {
		cpSync(join(ROOT, name), join(copy, name), { recursive: true });
	}
	symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
	box.settings({ packages: [copy] });
	expect((await box.run(process.execPath, [PO, "--domains", "a", "-p", "hi"])).code).toBe(0);
	expect(box.model.last.skills).toEqual(["apple"]);
});

test("npm start -- --explain explains the examples with no model", async () => {
	const box = await sandbox({ "~/.pi/agent/models.json": {} }, { packages: [] });
	const { stdout, code } = await box.run("sh", [join(ROOT, "scripts/start"), "--explain", "--profile", "reviewer"]);
	expect(stdout).toMatch(/development.*Reviewer.*review-change.*draft-post/s);
	expect(stdout).not.toContain("Diagnostics");
	expect(code).toBe(0);
});
