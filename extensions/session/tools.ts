import {
	type AgentToolResult,
	createBashToolDefinition,
	createEditToolDefinition,
	createGrepToolDefinition,
	createReadToolDefinition,
	createWriteToolDefinition,
	type ExtensionAPI,
	type ReadToolOptions,
	type ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import type { Diagnostic } from "../config/diagnostic.ts";
import { shellSettings } from "./shell.ts";

// biome-ignore lint/suspicious/noExplicitAny: a tool of any shape, as Pi itself spells it
export type AnyTool = ToolDefinition<any, any, any>;

export interface ToolOffer {
	tool: AnyTool;
	/** What the user loses if Po yields the tool, as in `the feature "read"`. */
	purpose: string;
}

export function textResult(text: string): AgentToolResult<undefined> {
	return { content: [{ type: "text", text }], details: undefined };
}

export function readSettings(pi: ExtensionAPI): ReadToolOptions {
	return { autoResizeImages: pi.getSettings().images?.autoResize };
}

/** Pi cannot unregister a tool, so going back to one of its own means registering that again. */
const STOCK: Record<string, (cwd: string, pi: ExtensionAPI) => AnyTool> = {
	read: (cwd, pi) => createReadToolDefinition(cwd, readSettings(pi)),
	bash: (cwd, pi) => createBashToolDefinition(cwd, shellSettings(pi)),
	edit: (cwd) => createEditToolDefinition(cwd),
	write: (cwd) => createWriteToolDefinition(cwd),
	grep: (cwd) => createGrepToolDefinition(cwd),
};

/** Tools that go when another extension has their companion. Searching this machine would get around its `read`. */
const COMPANIONS: Record<string, string> = { grep: "read", runs: "bash", intercom: "subagent" };

/** Keeps Po's tools equal to those of the loadout. Another extension's version may be a sandbox, so Po yields. */
export class Tools {
	private readonly pi: ExtensionAPI;
	private readonly packageWith: (tool: string) => string | undefined;
	private readonly toolFlags: string[];
	private readonly registered = new Set<string>();
	private current = new Map<string, AnyTool>();

	constructor(pi: ExtensionAPI, packageWith: (tool: string) => string | undefined, toolFlags: string[] = []) {
		this.packageWith = packageWith;
		this.pi = pi;
		this.toolFlags = toolFlags;
	}

	/** Another extension or package that provides the tool. */
	rival(name: string): string | undefined {
		const source = this.pi.getAllTools().find((tool) => tool.name === name)?.sourceInfo;
		return this.registered.has(name) || source?.source === "builtin"
			? undefined
			: (this.packageWith(name) ?? source?.path);
	}

	get needsSearch(): boolean {
		return this.current.values().some(({ exposure }) => exposure === "deferred");
	}

	provides(tool: AnyTool): boolean {
		return this.current.get(tool.name) === tool;
	}

	/** The first offer of a name wins. */
	apply(cwd: string, offers: ToolOffer[], problems: Diagnostic[]): void {
		const next = new Map<string, AnyTool>();
		for (const [name, [offer]] of Map.groupBy(offers, ({ tool }) => tool.name)) {
			const blocker = [name, COMPANIONS[name]].find((other) => other && this.rival(other));
			const message = `It provides ${blocker}, so Po leaves out ${offer?.purpose}.`;
			if (blocker) problems.push({ source: this.rival(blocker) ?? "", message });
			else if (offer) next.set(name, offer.tool);
		}
		for (const [name, tool] of this.current) {
			if (!next.has(name)) this.pi.registerTool(STOCK[name]?.(cwd, this.pi) ?? { ...tool, exposure: "hidden" });
		}
		for (const [name, tool] of next) {
			this.registered.add(name);
			// With no way to find it, a deferred tool has to be declared.
			const isLost =
				tool.exposure === "deferred" && !this.pi.getAllTools().some((other) => other.name === "tool_search");
			if (!this.provides(tool)) this.pi.registerTool(isLost ? { ...tool, exposure: "direct" } : tool);
		}
		if (next.has("grep") !== this.current.has("grep")) this.toggleGrep(next.has("grep"));
		this.current = next;
	}

	/** Pi's grep is off by default, so replacing it does not turn it on. The user's own word on it stands. */
	private toggleGrep(on: boolean): void {
		const named = [...(this.pi.getSettings().defaultTools ?? []), ...this.toolFlags];
		if (named.some((name) => /^[+-]?grep$/.test(name))) return;
		const others = this.pi.getActiveTools().filter((name) => name !== "grep");
		this.pi.setActiveTools(on && others.includes("read") ? [...others, "grep"] : others);
	}
}
