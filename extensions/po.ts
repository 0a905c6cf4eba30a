import { existsSync, readdirSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as agent from "@earendil-works/pi-coding-agent";
import * as tui from "@earendil-works/pi-tui";
import * as typebox from "typebox";
import * as typeboxValue from "typebox/value";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const BUNDLE = join(ROOT, "dist/extensions/main.cjs");

/** Pi supplies these only to the modules that it transpiles itself. */
const HOST_MODULES: Record<string, unknown> = {
	"@earendil-works/pi-coding-agent": agent,
	"@earendil-works/pi-tui": tui,
	typebox,
	"typebox/value": typeboxValue,
};

const importer = (path: string): Promise<{ default?: unknown }> => import(path);

/** Runs `main.ts` from its bundle: Pi would transpile and link the source files one by one, at each start. */
export default async function po(pi: agent.ExtensionAPI): Promise<void> {
	if (!isFirstCopy(pi)) return;
	if (!hasCurrentBundle()) await import(join(ROOT, "scripts/build.js"));
	const load = createRequire(import.meta.url);
	// Node would keep the bundle of before an update for as long as Pi runs.
	delete load.cache[BUNDLE];
	const { main }: typeof import("./main.ts") = load(BUNDLE)((name: string) => HOST_MODULES[name] ?? load(name));
	await main(pi, importer);
}

/** An install from Git with scripts off has no bundle, and in a checkout the source may have changed since the build. */
function hasCurrentBundle(): boolean {
	const built = statSync(BUNDLE, { throwIfNoEntry: false })?.mtimeMs;
	if (built === undefined || !existsSync(join(ROOT, "scripts"))) return built !== undefined;
	return ["extensions", "native"]
		.filter((folder) => existsSync(join(ROOT, folder)))
		.flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true, withFileTypes: true }))
		.every((file) => statSync(join(file.parentPath, file.name)).mtimeMs <= built);
}

/** `po` brings its own copy of the pack, and Pi may have another installed. Two would clash on every flag. */
function isFirstCopy(pi: agent.ExtensionAPI): boolean {
	const roll = { answered: false, importer };
	pi.events.emit("po:roll-call", roll);
	pi.events.on("po:roll-call", (call) => Object.assign(call as object, { answered: true }));
	return !roll.answered;
}
