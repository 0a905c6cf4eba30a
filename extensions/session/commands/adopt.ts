import { readFileSync } from "node:fs";
import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { type Document, isMap, parseDocument } from "yaml";
import { isDisabled } from "../../catalog/servers.ts";
import type { Domain } from "../../config/domains.ts";
import { replaceFile } from "../../config/replace-file.ts";
import type { DomainEntry } from "../../config/schema/domains.ts";
import type { Sources } from "../../selection/selection.ts";
import { hasUse, selectToolbox } from "../../selection/toolbox.ts";
import { openInEditor } from "../editor.ts";
import { counted } from "../explanation-text.ts";
import { withMcp } from "../host.ts";
import { createMeter } from "../meter.ts";
import { inert, show } from "../output.ts";
import type { Session } from "../session.ts";
import { choose, summarise } from "./choose.ts";
import { switchTo } from "./switch.ts";

const ANSWERS = { add: "Add them", edit: "Add them, and edit the file", skip: "Skip" };

/** Proposes a domain for each thing that the user has, and adds them to the fresh `domains.yaml` at `path`. None is on. */
export async function adopt(
	session: Session,
	ctx: ExtensionCommandContext,
	current: Sources,
	path: string,
): Promise<void> {
	const sources = withMcp(session, ctx, current);
	const proposals = propose(sources);
	if (proposals.size === 0) return;
	const meter = createMeter(session, ctx);
	const rows = Array.from(proposals, ([name, entry]) => {
		const plugins = (entry.plugins ?? []).map((plugin) => ({ name: String(plugin) }));
		const domain: Domain = { ...entry, name, plugins, at: () => path };
		return inert(`  ${name.padEnd(24)} ${summarise(meter, selectToolbox(sources, [domain]), false)}`);
	});
	const heading = "Domains for what you have in Claude Code, Codex and Pi:";
	await show(ctx, [...(ctx.hasUI ? [] : [""]), heading, ...rows].join("\n"));
	const answers = Object.values(ANSWERS).filter((answer) => ctx.mode === "tui" || answer !== ANSWERS.edit);
	const answer = ctx.hasUI
		? await ctx.ui.select(`Add ${counted(rows.length, "domain")} to domains.yaml?`, answers)
		: ANSWERS.add;
	if (answer === undefined || answer === ANSWERS.skip) return;

	replaceFile(path, withDomains(parseDocument(readFileSync(path, "utf8")), proposals));
	const next =
		"Choose some with /domains or --domains. defaultDomains in domains.yaml says what a session starts with.";
	if (ctx.mode !== "tui") return show(ctx, `\n${next}`);
	if (answer === ANSWERS.edit) await openInEditor(session, ctx, path);
	await show(ctx, next);
	const chosen = await choose(session, "domains", ctx);
	await switchTo(session, ctx, () =>
		chosen ? { domains: { value: chosen.split(",").filter((name) => name !== "none"), source: "/po init" } } : {},
	);
}

function propose({ catalog, host }: Sources): Map<string, DomainEntry> {
	const proposals = new Map<string, DomainEntry>();
	const add = (wanted: string, entry: DomainEntry): void => {
		const stem = wanted.replace(/[\s,]+|^[+-]+/g, "_");
		let name = stem;
		for (let count = 2; proposals.has(name) || ["default", "none"].includes(name); count++) name = `${stem}-${count}`;
		proposals.set(name, entry);
	};
	// The same plugin is often installed in both programs.
	for (const [name, [ref]] of Map.groupBy(catalog.plugins.installed(), (plugin) => plugin.name))
		if (ref && hasUse(catalog.plugin(ref))) add(name, { plugins: [ref.id] });
	if (host.skills.length > 0) add("pi-skills", { description: "The skills that Pi finds.", sharedSkills: true });
	for (const { name } of host.servers.items.filter((server) => !isDisabled(server))) {
		add(name, { description: "One of Pi's MCP servers.", mcp: { servers: [name] } });
	}
	return proposals;
}

function withDomains(document: Document, proposals: Map<string, DomainEntry>): string {
	const domains = document.get("domains");
	for (const [name, entry] of proposals) {
		const key = Object.assign(document.createNode(name), { spaceBefore: true });
		if (isMap(domains)) domains.add(document.createPair(key, entry));
	}
	return document.toString({ flowCollectionPadding: false, lineWidth: 0 });
}
