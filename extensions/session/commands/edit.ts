import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { FILE_NAMES } from "../../config/files.ts";
import { writeStarters } from "../../config/init.ts";
import { openInEditor } from "../editor.ts";
import type { Session } from "../session.ts";
import { configFolder } from "./init.ts";
import { switchTo } from "./switch.ts";

export async function edit(session: Session, ctx: ExtensionCommandContext, words: string[]): Promise<void> {
	const name = FILE_NAMES.find((candidate) => words.includes(candidate)) ?? "domains";
	const local = words.includes("--local");
	const folder = configFolder(ctx.cwd, local);
	const path = join(folder, `${name}.yaml`);
	if (ctx.mode !== "tui") throw new Error(`/po edit needs Pi's terminal interface. The file is ${path}.`);
	if (!existsSync(path)) writeStarters(folder, { local, force: false }, [name]);
	await openInEditor(session, ctx, path);
	await switchTo(session, ctx);
}
