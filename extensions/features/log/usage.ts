import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { truncateToWidth } from "@earendil-works/pi-tui";
import { attempt } from "../../config/diagnostic.ts";
import { listSkills } from "../../selection/prompt.ts";
import { toolboxTokens } from "../../selection/tokens.ts";
import { selectToolbox } from "../../selection/toolbox.ts";
import { byCost, counted, formatTokens } from "../../session/explanation-text.ts";
import { withMcp } from "../../session/host.ts";
import { createMeter } from "../../session/meter.ts";
import { inert, show } from "../../session/output.ts";
import type { Session } from "../../session/session.ts";
import { logFolder, readRecords, usageName } from "./records.ts";

/** Less than this says too little about what is never used. */
const ENOUGH = { sessions: 3, requests: 30 };
const MAX_ROWS = 12;

/** Sets what each domain, skill and server costs in a request against how often it was used. */
export async function showUsage(session: Session, ctx: ExtensionContext): Promise<void> {
	const sources = withMcp(session, ctx, await session.currentSources(ctx));
	const records = readRecords(logFolder(ctx.cwd));
	const requests = records.filter((record) => record.kind === "request");
	if (requests.length === 0) return show(ctx, "The log has no requests yet.");
	const uses = Map.groupBy(records, (record) =>
		record.kind === "tool" ? `server ${record.server}` : `${record.kind} ${record.name}`,
	);
	const usesOf = (label: string): number => uses.get(label)?.length ?? 0;
	const sessionsOf = (some: typeof requests): number => new Set(some.map((record) => record.session)).size;
	const meter = createMeter(session, ctx);
	const row = (label: string, ...figures: string[]): string =>
		truncateToWidth(inert(label), 44, "…", true).replaceAll("\x1b[0m", "") +
		figures.map((figure) => figure.padStart(11)).join("");

	const lines = [
		`${counted(requests.length, "request")} in ${counted(sessionsOf(requests), "session")}`,
		"",
		row("", "Tokens", "Requests", "Uses"),
	];
	const advice: string[] = [];
	for (const domain of sources.config.domains.byName.values()) {
		const paid = requests.filter(({ domains }) => domains.includes(domain.name));
		const toolbox = paid.length > 0 && attempt([], "", () => selectToolbox(sources, [domain]));
		if (!toolbox) continue;
		const listed = listSkills(toolbox.skills).lines;
		const items = [
			...toolbox.skills.map((skill) => ({
				label: `skill ${usageName(skill)}`,
				tokens: meter.count(listed.get(skill.path) ?? ""),
			})),
			...toolbox.servers.map((use) => ({ label: `server ${usageName(use.server)}`, tokens: meter.server(use) })),
		].sort(byCost);
		const { skills, mcp } = toolboxTokens(meter, toolbox);
		const labels = [
			...items.map(({ label }) => label),
			...toolbox.commands.map((command) => `command ${usageName(command)}`),
		];
		const used = labels.reduce((total, label) => total + usesOf(label), 0);
		lines.push(
			row(`domain ${domain.name}`, ...[skills + mcp, paid.length, used].map(formatTokens)),
			...items
				.slice(0, MAX_ROWS)
				.map(({ label, tokens }) => row(`  ${label}`, formatTokens(tokens), "", formatTokens(usesOf(label)))),
			...(items.length > MAX_ROWS ? [`  and ${items.length - MAX_ROWS} cheaper ones`] : []),
		);
		const idle = items.filter(({ label, tokens }) => tokens !== 0 && usesOf(label) === 0).map(({ label }) => label);
		if (idle.length === 0 || paid.length < ENOUGH.requests || sessionsOf(paid) < ENOUGH.sessions) continue;
		const more = idle.length > MAX_ROWS ? ` and ${idle.length - MAX_ROWS} more` : "";
		// A hook is not counted as a use, and may be what the domain is for.
		const isIdle = used === 0 && toolbox.hooks.length === 0;
		advice.push(
			isIdle
				? `Turn off ${domain.name}: it was never used, and cost about ${formatTokens((skills + mcp) * paid.length)} tokens.`
				: `Drop from ${domain.name} what was never used: ${idle.slice(0, MAX_ROWS).join(", ")}${more}.`,
		);
	}
	const none = `Nothing to drop. Po suggests that once a domain has had ${ENOUGH.requests} requests in ${ENOUGH.sessions} sessions.`;
	await show(ctx, [...lines, "", inert(advice.join("\n")) || none].join("\n"));
}
