import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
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

export async function init(session: Session, ctx: ExtensionCommandContext, words: string[]): Promise<void> {
	const options = { local: words.includes("--local"), force: words.includes("--force") };
	const folder = configFolder(ctx.cwd, options.local);
	const domains = join(folder, "domains.yaml");
	const isFresh = !options.local && (options.force || !existsSync(domains));
	await show(ctx, inert(writeStarters(folder, options).join("\n")));
	// If a file that was kept is broken, there is nothing to base a proposal on.
	const sources = isFresh && (await session.currentSources(ctx).catch(() => undefined));
	if (sources) await (await import("./adopt.ts")).adopt(session, ctx, sources, domains);
}
