import type { ExtensionAPI, McpServerConfig, ToolInfo } from "@earendil-works/pi-coding-agent";
import type { Args } from "./launch.ts";

/** The tools that Pi's MCP client activates so that the model can reach undeclared tools, by exposure. */
export const GATEWAY_TOOLS = { codemode: "codemode", deferred: "tool_search" } as const;

export function exposuresOf({ exposure = "codemode", toolExposure }: McpServerConfig): string[] {
	return [exposure, ...Object.values(toolExposure ?? {})];
}

export function isMcpTool({ name }: Pick<ToolInfo, "name">): boolean {
	return /^mcp__|^(list|read)_mcp_resource/.test(name);
}

export function gatewaysFor(servers: readonly { config: McpServerConfig }[]): string[] {
	const exposures = servers.flatMap(({ config }) => exposuresOf(config));
	return Object.entries(GATEWAY_TOOLS).flatMap(([exposure, tool]) => (exposures.includes(exposure) ? [tool] : []));
}

/** The gateways that something other than MCP needs: the user's settings, or another extension's tools. Po's log is not worth one. */
export function gatewaysKept(pi: ExtensionAPI, args: Args): string[] {
	const named = [...(pi.getSettings().defaultTools ?? []), ...(args.tools ?? [])].map((name) => name.replace("+", ""));
	const exposures = pi
		.getAllTools()
		.flatMap((tool) => (isMcpTool(tool) || tool.namespace?.name === "logsink" ? [] : [tool.exposure as string]));
	return Object.entries(GATEWAY_TOOLS).flatMap(([exposure, tool]) =>
		named.includes(tool) || exposures.includes(exposure) ? [tool] : [],
	);
}
