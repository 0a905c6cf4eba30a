import { listSkills } from "./prompt.ts";
import type { SelectedServer } from "./servers.ts";
import type { Toolbox } from "./toolbox.ts";

/** Counts tokens for one session. `null` is a cost that only a running server can tell. */
export interface Meter {
	count(text: string): number;
	/** The system prompt and tools with these servers, but without skills or persona. */
	request(servers: SelectedServer[]): number;
	feature(name: string): number;
	package(name: string): number;
	toolCount(server: SelectedServer): number | null;
	server(server: SelectedServer): number | null;
	listsSkills: boolean;
	/** The prompt sections of the minor modes that are on. */
	minorModes: [name: string, text: string][];
}

/** What a set of domains adds to each request. */
export function toolboxTokens(
	meter: Meter,
	{ skills, servers }: Pick<Toolbox, "skills" | "servers">,
): { skills: number; mcp: number } {
	return {
		skills: sectionTokens(meter, "skills", meter.listsSkills ? listSkills(skills).text : ""),
		mcp: servers.length > 0 ? meter.request(servers) - meter.request([]) : 0,
	};
}

export function sum(items: { tokens: number | null }[] = []): number {
	return items.reduce((total, { tokens }) => total + (tokens ?? 0), 0);
}

export function sectionTokens(meter: Pick<Meter, "count">, name: string, text: string): number {
	return text ? meter.count(`\n\n<${name}>\n${text}\n</${name}>`) : 0;
}
