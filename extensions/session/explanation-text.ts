import { homedir } from "node:os";
import type { Theme } from "@earendil-works/pi-coding-agent";
import { replaceControlCharacters, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { Explanation } from "../selection/explanation.ts";
import { sum } from "../selection/tokens.ts";

interface Row {
	name: string;
	reason: string;
	tokens: number | null;
}

const NAME_WIDTH = 38;
const BAR_WIDTH = 24;
const MAX_NAMES = 8;

export function formatTokens(tokens: number | null): string {
	return tokens === null ? "unknown" : tokens.toLocaleString("en-US");
}

export function counted(count: number, noun: string): string {
	return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Lays an explanation out for 80 columns. Items that share a reason stand under it, the dearest first. */
export function formatExplanation(explanation: Explanation, cwd: string, theme?: Theme): string {
	const { tokens, reasons, persona, leftOut, diagnostics } = explanation;
	const tidy = (text: string): string =>
		replaceControlCharacters(text)
			.replace(/(?<=^|[\s(])\/[^()]*/g, (path) => shorten(path, cwd, ""))
			.replace(/(?<=^|[\s(])\/[^()]*/g, (path) => shorten(path, homedir(), "~/"));
	const paint = (color: Parameters<Theme["fg"]>[0], text: string): string => theme?.fg(color, text) ?? text;
	const heading = (text: string): string => paint("accent", theme?.bold(text) ?? text);
	const pad = (text: string, width: number): string => text + " ".repeat(Math.max(0, width - visibleWidth(text)));
	const row = (indent: string, name: string, cost: number | null, scale: number): string => {
		const label = indent + replaceControlCharacters(name);
		const bar = cost ? "█".repeat(Math.max(1, Math.round((cost / scale) * BAR_WIDTH))) : "";
		const figure = formatTokens(cost).padStart(Math.max(0, Math.min(8, NAME_WIDTH + 8 - visibleWidth(label))));
		return `${paint("text", `${pad(label, NAME_WIDTH)} ${figure}`)}${bar && ` ${paint("accent", bar)}`}`;
	};
	// One scale for all items, so that bars in different sections compare.
	const scale = [
		explanation.features,
		explanation.packages,
		explanation.plugins,
		explanation.skills,
		explanation.mcp,
		persona ?? [],
	]
		.flat()
		.reduce((most, item) => Math.max(most, item.tokens ?? 0), 1);
	const section = (title: string, rows: Row[], count = rows.length): string[] => {
		const groups = [...Map.groupBy(rows, ({ reason }) => reason)].flatMap(([reason, items]) => [
			paint("muted", `  ${tidy(reason)}`),
			...items.toSorted(byCost).map(({ name, tokens: cost }) => row("    ", name, cost, scale)),
		]);
		return rows.length > 0 ? ["", heading(`${title} (${count})`), ...groups] : [];
	};
	const axis = (label: string, value: string, reason: string): string =>
		`${heading(pad(label, 10))}${paint("text", pad(tidy(value), 16))} ${paint("muted", tidy(reason))}`.trimEnd();

	const domains = explanation.domains.map((name) => axis("Domain", name, reasons.domains[name] ?? ""));
	const parts: [string, number][] = [
		["Pi's prompt and other tools", tokens.pi],
		["Features", tokens.features],
		["Packages", tokens.packages],
		["Minor modes", tokens.minorModes],
		["Skills", sum(explanation.skills)],
		["The skill list's heading and folders", tokens.skills - sum(explanation.skills)],
		["MCP servers", sum(explanation.mcp)],
		["Tools that reach MCP servers", tokens.mcp - sum(explanation.mcp)],
		["Persona", tokens.persona],
		["Workspace", tokens.workspace],
	];
	const largest = Math.max(...parts.map(([, cost]) => cost));
	const unknown =
		tokens.unknown.length > 0
			? `, plus the tools of ${tidy(tokens.unknown.join(", "))} (unknown: run /po doctor --mcp)`
			: "";
	const omissions = [...Map.groupBy(leftOut, ({ reason }) => reason)].flatMap(([reason, items]) => [
		paint("muted", `  ${tidy(reason)}`),
		...[...Map.groupBy(items, ({ kind }) => kind)].map(([kind, same]) => {
			const names = same.slice(0, MAX_NAMES).map(({ name }) => name);
			const label = truncateToWidth(`${counted(same.length, kind)}: ${tidy(names.join(", "))}`, NAME_WIDTH - 4, "…");
			const cost = same.every((item) => item.tokens === null) ? null : sum(same);
			return row("    ", label.replaceAll("\x1b[0m", ""), cost, Math.max(scale, sum(leftOut)));
		}),
	]);
	const variables = persona?.env.length ? ` (sets ${persona.env.join(", ")})` : "";
	return [
		axis("Mode", explanation.majorMode, reasons.majorMode),
		...(domains.length > 0 ? domains : [axis("Domains", "none", "")]),
		axis("Profile", explanation.profile ?? "none", explanation.profile ? reasons.profile : ""),
		...(explanation.workspace ? [axis("Workspace", explanation.workspace, reasons.workspace)] : []),
		"",
		heading(`Each request starts with ${formatTokens(tokens.total)} tokens${unknown}`),
		...parts.filter(([, cost]) => cost > 0).map(([name, cost]) => row("  ", name, cost, largest)),
		...section("Features", featureRows(explanation.features), explanation.features.length),
		...section("Packages", explanation.packages),
		...section("Persona", persona ? [{ ...persona, name: persona.name + variables }] : []),
		...section(
			"Plugins",
			explanation.plugins.map((plugin) => ({ ...plugin, name: plugin.id })),
		),
		...section("Skills", explanation.skills),
		...section("Agents", explanation.agents),
		...section("Commands", explanation.commands),
		...section(
			"Hooks",
			explanation.hooks.filter(({ obstacle }) => !obstacle),
		),
		...section(
			"Hooks that do not run",
			explanation.hooks.flatMap((hook) =>
				hook.obstacle ? { ...hook, reason: `${hook.plugin ?? hook.path}: ${hook.obstacle}` } : [],
			),
		),
		...section(
			"MCP servers",
			explanation.mcp.map((server) => ({
				...server,
				name: `${server.name} (${server.exposure}${server.tools === null ? "" : `, ${counted(server.tools, "tool")}`})`,
			})),
		),
		...(leftOut.length > 0
			? [
					"",
					heading(tokens.saved === 0 ? "Left out" : `Left out, saving ${formatTokens(tokens.saved)} tokens`),
					...omissions,
				]
			: []),
		...(diagnostics.length > 0 ? ["", heading(`Diagnostics (${diagnostics.length})`)] : []),
		...diagnostics.map(({ source, message }) => paint("warning", `  ${tidy(source)}: ${tidy(message)}`)),
	].join("\n");
}

/** Under their file, and not each under its line. Those that cost nothing share rows. */
function featureRows(features: Row[]): Row[] {
	const byFile = Map.groupBy(features, ({ reason }) => reason.replace(/^.*? \((.*):\d+\)$/s, "$1"));
	return [...byFile].flatMap(([reason, rows]) => {
		const free = rows.filter(({ tokens }) => tokens === 0).map(({ name }) => name);
		const shared = free.length > 0 ? wrapTextWithAnsi(free.join(", "), NAME_WIDTH - 4) : [];
		return [...rows.filter(({ tokens }) => tokens !== 0), ...shared.map((name) => ({ name, tokens: 0 }))].map(
			(row) => ({ ...row, reason }),
		);
	});
}

function shorten(path: string, folder: string, standIn: string): string {
	return path.startsWith(`${folder}/`) ? standIn + path.slice(folder.length + 1) : path;
}

export function byCost(a: Pick<Row, "tokens">, b: Pick<Row, "tokens">): number {
	return (b.tokens ?? Number.MAX_SAFE_INTEGER) - (a.tokens ?? Number.MAX_SAFE_INTEGER);
}
