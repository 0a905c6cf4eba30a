import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { exportServer } from "../../catalog/server-export.ts";
import { backUp } from "../../config/init.ts";
import { findPlaces, resolvePath, samePath } from "../../config/places.ts";
import { replaceFile } from "../../config/replace-file.ts";
import { counted } from "../explanation-text.ts";
import { announce } from "../notices.ts";
import { inert, show } from "../output.ts";
import type { Session } from "../session.ts";

export async function emitMcp(session: Session, ctx: ExtensionContext, folder: unknown): Promise<void> {
	if (typeof folder !== "string" || !folder) throw new Error("--emit-mcp needs a folder.");
	if (session.error) throw session.error;
	const { servers } = session.loadout;
	const path = join(resolvePath(ctx.cwd, folder), "mcp.json");
	const inputs = [...servers.map(({ server }) => server), ...(session.sources?.host.servers.items ?? [])];
	if (inputs.some(({ file }) => samePath(file, path)))
		throw new Error(`Servers are defined in ${path}. Choose another folder.`);

	const invented = new Map<string, string>();
	const { repository } = findPlaces(ctx.cwd);
	const mcpServers = Object.fromEntries(
		servers.map(({ name, server }) => [name, exportServer(name, server, repository, invented)]),
	);
	const text = `${JSON.stringify({ mcpServers }, null, 2)}\n`;
	mkdirSync(resolvePath(ctx.cwd, folder), { recursive: true });
	const backup = existsSync(path) && readFileSync(path, "utf8") !== text && backUp(path);
	replaceFile(path, text, 0o600);
	announce(session, ctx);
	const lines = [
		`Wrote ${counted(servers.length, "server")} to ${path}${backup ? ` (the old file is ${backup})` : ""}`,
		invented.size > 0 &&
			`These variables stand for secrets, and you must set them: ${[...invented.keys()].join(", ")}`,
	];
	await show(ctx, inert(lines.filter(Boolean).join("\n")));
}
