import type { ExtensionAPI, ToolDefinition } from "@earendil-works/pi-coding-agent";

/** Registers Po's versions of Pi's own tools. Another extension's version may be a sandbox, so Po yields to it. */
export class BuiltinTools {
	private readonly pi: ExtensionAPI;
	private readonly replaced = new Set<string>();

	constructor(pi: ExtensionAPI) {
		this.pi = pi;
	}

	/** The path of another extension that provides the tool. */
	rival(name: string): string | undefined {
		const source = this.pi.getAllTools().find((tool) => tool.name === name)?.sourceInfo;
		return this.replaced.has(name) || source?.source === "builtin" ? undefined : source?.path;
	}

	// biome-ignore lint/suspicious/noExplicitAny: Pi's own type for a tool of any shape
	replace(tool: ToolDefinition<any, any, any>): void {
		this.replaced.add(tool.name);
		this.pi.registerTool(tool);
	}
}
