import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { writeStarters } from "../../config/init.ts";
import { findPlaces, samePath } from "../../config/places.ts";
import { inert, show } from "../output.ts";
import type { Session } from "../session.ts";

export function configFolder(cwd: string, local: boolean): string {
	const { personal, repository } = findPlaces(cwd);
	const folder = join(repository, ".po");
	if (local && samePath(folder, personal)) throw new Error(`${folder} is the personal folder. Leave out --local.`);
	return local ? folder : personal;
}

export async function init(_session: Session, ctx: ExtensionContext, words: string[]): Promise<void> {
	const options = { local: words.includes("--local"), force: words.includes("--force") };
	await show(ctx, inert(writeStarters(configFolder(ctx.cwd, options.local), options).join("\n")));
}
