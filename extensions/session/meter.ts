import {
	createCodemodeExtension,
	createToolSearchExtension,
	type ExtensionAPI,
	type ExtensionContext,
	type ToolDefinition,
	type ToolInfo,
	type ToolLoadout,
} from "@earendil-works/pi-coding-agent";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { readPiServers } from "../catalog/pi-servers.ts";
import { type SelectedServer, serverNamespace } from "../selection/servers.ts";
import { type Meter, sectionTokens } from "../selection/tokens.ts";
import { recordedCost } from "./mcp-costs.ts";
import { exposuresOf, gatewaysFor, gatewaysKept, isMcpTool } from "./mcp-tools.ts";
import { canReadSkills, withoutPiSkills } from "./prompt.ts";
import type { Session } from "./session.ts";

type Declared = Pick<ToolInfo, "name" | "description" | "parameters">;

/** What Pi's client writes above the servers that only `tool_search` reaches, near enough to count. */
const DEFERRED_INTRO_TOKENS = 32;

export function count(text: string): number {
	return countTokens(text, { disallowedSpecial: new Set() });
}

/** Counts what a request holds in o200k tokens, with no model and no server. Call it while the agent is idle. */
export function createMeter(session: Session, ctx: ExtensionContext): Meter {
	const { pi, args, loadout } = session;
	const all = pi.getAllTools();
	const active = all.filter(({ name }) => pi.getActiveTools().includes(name));
	const kept = gatewaysKept(pi, args);
	const forMcp = gatewaysFor(loadout.servers).filter((name) => !kept.includes(name));
	// A minor mode may hide tools that stay active.
	const hidden = session.minorModes
		.definitions()
		.flatMap((tool) => tool.prepareLoadout?.({ declared: all } as unknown as ToolLoadout)?.hiddenDeclarations ?? []);
	const own = active.filter((tool) => !isMcpTool(tool) && !forMcp.includes(tool.name) && !hidden.includes(tool.name));
	const { autoEnableCodemode } = readPiServers(ctx.cwd, ctx.isProjectTrusted());

	const prompt = withoutPiSkills(ctx.getSystemPrompt());
	const listedSnippet = (name: string): string | undefined => prompt.split(`\n- ${name}: `)[1]?.split("\n", 1)[0];
	/** A declared tool also has lines in Pi's default prompt. */
	const promptLines = ({ name, promptGuidelines = [] }: ToolInfo, snippet = listedSnippet(name)): number =>
		snippet && prompt.includes("\n<tools>\n")
			? count(`- ${[`${name}: ${snippet}`, ...promptGuidelines].join("\n- ")}\n`)
			: 0;
	const connectedTools = ({ name }: SelectedServer): ToolInfo[] =>
		active.filter((tool) => tool.namespace?.name === serverNamespace(name));
	const serverLine = ({ name, config }: SelectedServer): string =>
		`- ${serverNamespace(name)} (connecting)${config.description ? `: ${config.description}` : ""}\n`;

	/** What doctor has measured for a server whose tools would all be declared, and are not yet. */
	const recordedTokens = (server: SelectedServer): number | undefined =>
		connectedTools(server).length === 0 && exposuresOf(server.config).every((exposure) => exposure === "direct")
			? recordedCost(server, ctx.cwd)?.tokens
			: undefined;
	const toolTokens = (tools: ToolInfo[]): number =>
		tools.reduce((tokens, tool) => tokens + promptLines(tool), count(declarations(tools)));

	const sections = session.features.sections(session);
	const sectionCost = (name: string): number => sectionTokens({ count }, name, sections[name] ?? "");

	const request = (servers: SelectedServer[]): number => {
		const wanted = gatewaysFor(servers).filter((name) => name !== "codemode" || autoEnableCodemode);
		const added = all.filter((tool) => wanted.includes(tool.name) && !own.includes(tool));
		const tools = [...own, ...added, ...servers.flatMap(connectedTools)].filter(({ name }) => !hidden.includes(name));
		const gateways = rehearseGateways(pi, tools, servers);
		let tokens =
			Object.keys(sections).reduce((total, name) => total + sectionCost(name), count(prompt)) +
			count(declarations(gateways.declared)) +
			count(gateways.section);
		for (const server of servers) tokens += recordedTokens(server) ?? 0;
		for (const tool of new Set([...active, ...tools])) {
			const snippet = gateways.definitions.find(({ name }) => name === tool.name)?.promptSnippet;
			const isDeclared = gateways.declared.some(({ name }) => name === tool.name);
			tokens += (isDeclared ? promptLines(tool, snippet) : 0) - promptLines(tool);
		}
		const unlisted = gateways.section ? [] : servers.filter((server) => gatewaysFor([server]).length > 0);
		return tokens + (unlisted.length > 0 ? DEFERRED_INTRO_TOKENS + count(unlisted.map(serverLine).join("")) : 0);
	};

	return {
		count,
		request,
		listsSkills: canReadSkills(pi.getActiveTools()),
		feature: (name) => {
			const tools = own.filter((tool) =>
				session.features.toolsOf(name).some((mine) => mine.name === tool.name && session.tools.provides(mine)),
			);
			return toolTokens(tools) + sectionCost(name);
		},
		package: (name) => toolTokens(own.filter((tool) => session.packages.ownerOf(tool.name) === name)),
		toolCount: (server) => recordedCost(server, ctx.cwd)?.tools ?? null,
		minorModes: Object.entries(session.minorModes.sections()),
		server: (server) => {
			const tools = connectedTools(server);
			if (tools.length === 0 && exposuresOf(server.config).includes("direct")) return recordedTokens(server) ?? null;
			return count(declarations(tools) + (gatewaysFor([server]).length > 0 ? serverLine(server) : ""));
		},
	};
}

/** Tools in the form of OpenAI's API. Other providers' forms differ by a few tokens a tool. */
export function declarations(tools: Declared[]): string {
	const json = tools.map(({ name, description, parameters }) => ({
		type: "function",
		function: { name, description, parameters },
	}));
	return json.length > 0 ? JSON.stringify(json) : "";
}

/**
 * Codemode writes its prompt section and rewrites other tools' descriptions only as a run starts. To know both
 * beforehand, this runs Pi's own factories against a stand-in for Pi that has `tools` active and `servers` connecting.
 */
function rehearseGateways(
	pi: ExtensionAPI,
	tools: ToolInfo[],
	servers: SelectedServer[],
): { definitions: ToolDefinition[]; declared: Declared[]; section: string } {
	const definitions: ToolDefinition[] = [];
	const sections: Record<string, string> = {};
	const names = tools.map(({ name }) => name);
	const pending = servers
		.filter((server) => gatewaysFor([server]).length > 0)
		.map(({ name, config }) => ({ namespace: { name: serverNamespace(name), description: config.description } }));
	const selected = new Set(pending.map(({ namespace }) => namespace.name));
	const standIn = {
		getSettings: pi.getSettings,
		getAllTools: () =>
			pi.getAllTools().filter((tool) => !isMcpTool(tool) || selected.has(tool.namespace?.name ?? "")),
		getActiveTools: () => names,
		getPendingNamespaces: () => pending,
		registerTool: (tool: ToolDefinition) => definitions.push(tool),
		on: (_event: string, handler: (event: unknown) => void) => handler({ systemPromptOptions: { sections } }),
	} as unknown as ExtensionAPI;
	createCodemodeExtension()(standIn);
	createToolSearchExtension()(standIn);

	const loadout = {
		declared: tools,
		callable: tools.filter(({ exposure }) => exposure === "direct"),
		getExposure: (name: string) => tools.find((tool) => tool.name === name)?.exposure,
	} as unknown as ToolLoadout;
	const codemode = definitions.find(({ name }) => name === "codemode" && names.includes(name));
	const { descriptions, hiddenDeclarations } = codemode?.prepareLoadout?.(loadout) ?? {};
	const declared = tools
		.filter(({ name }) => !hiddenDeclarations?.includes(name))
		.map((tool) => ({ ...tool, description: descriptions?.[tool.name] ?? tool.description }));
	return {
		definitions,
		declared,
		section: sections.codemode ? `\n\n<codemode>\n${sections.codemode}\n</codemode>` : "",
	};
}
