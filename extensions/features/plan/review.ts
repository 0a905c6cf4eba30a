import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../../config/diagnostic.ts";
import { findPlaces, resolvePath } from "../../config/places.ts";
import { openInEditor } from "../../session/editor.ts";
import { inert, notify } from "../../session/output.ts";
import type { Session } from "../../session/session.ts";
import type { Choice } from "./viewer.ts";

export type Verdict =
	| { kind: "approved"; fresh: boolean; plan: string }
	| { kind: "returned"; notes: string; plan: string }
	| { kind: "unreviewed" };

const CHOICES = {
	approve: "Approve",
	fresh: "Approve into a fresh context",
	edit: "Edit",
	notes: "Send back with notes",
};

/** Each submission gets a file of its own, so none overwrites the user's edits. */
export function savePlan({ sources }: Session, ctx: ExtensionContext, plan: string): string {
	const folder = resolvePath(
		findPlaces(ctx.cwd).repository,
		sources?.config.settings.modes?.planning?.plansDirectory ?? "~/.pi/plans",
	);
	const words = plan
		.trim()
		.split("\n", 1)[0]
		?.toLowerCase()
		.match(/[\p{L}\p{N}]+/gu) ?? ["plan"];
	const stem = join(folder, `${new Date().toISOString().slice(0, 10)}-${[...words.join("-")].slice(0, 48).join("")}`);
	mkdirSync(folder, { recursive: true });
	let path = `${stem}.md`;
	for (let count = 2; existsSync(path); count++) path = `${stem}-${count}.md`;
	writeFileSync(path, `${plan.trim()}\n`, { flag: "wx" });
	return path;
}

/** The file is the plan, so what the user saves in any editor meanwhile counts. */
export async function review(
	session: Session,
	ctx: ExtensionContext,
	path: string,
	signal: AbortSignal | undefined,
): Promise<Verdict> {
	const read = (): string => readFileSync(path, "utf8").trim();
	const askClient = async (): Promise<Choice | undefined> => {
		const label = await ctx.ui.select(inert(`Review the plan\n${path}`), Object.values(CHOICES), { signal });
		const kind = (Object.keys(CHOICES) as Choice["kind"][]).find((key) => CHOICES[key] === label);
		return kind === "notes"
			? { kind, notes: (await ctx.ui.editor("What should change?"))?.trim() ?? "" }
			: kind && { kind };
	};
	const ask = ctx.mode === "tui" ? (await import("./viewer.ts")).planViewer(ctx, path, signal) : askClient;
	for (let choice = ctx.hasUI ? await ask() : undefined; choice; choice = await ask()) {
		if (choice.kind === "notes") {
			if (choice.notes) return { kind: "returned", notes: choice.notes, plan: read() };
		} else if (choice.kind !== "edit") return { kind: "approved", fresh: choice.kind === "fresh", plan: read() };
		else if (ctx.mode === "tui")
			await openInEditor(session, ctx, path).catch((error) => notify(ctx, errorMessage(error)));
		else {
			const edited = await ctx.ui.editor("The plan", read());
			if (edited?.trim()) writeFileSync(path, `${edited.trim()}\n`);
		}
	}
	return { kind: "unreviewed" };
}
