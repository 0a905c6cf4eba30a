import type { Agent } from "../catalog/agents.ts";
import type { Command } from "../catalog/commands.ts";
import { type Skill, typeableName } from "../catalog/skills.ts";
import type { Diagnostic } from "../config/diagnostic.ts";
import { compareNames, matchesPattern, unknownName } from "../config/names.ts";
import { realPath } from "../config/places.ts";
import type { Locate } from "../config/yaml-file.ts";
import { qualify } from "./qualify.ts";

type Component = Skill | Agent | Command;

/** The components that `patterns` name, or all without patterns. A name that finds nothing is a diagnostic. */
export function filterComponents<T extends Component>(
	kind: string,
	components: T[],
	patterns: string[] | undefined,
	at: Locate,
	diagnostics: Diagnostic[],
): T[] {
	if (!patterns) return components;
	const matches = (pattern: string, component: T): boolean =>
		[...(pattern.includes(":") ? allNames(component) : [component.name]), ...component.aliases].some((name) =>
			matchesPattern(pattern, name),
		);
	for (const [index, pattern] of patterns.entries()) {
		if (pattern.includes("*") || components.some((component) => matches(pattern, component))) continue;
		const names = components.map(({ name }) => name);
		diagnostics.push({ source: at(index), message: unknownName(kind, pattern, names) });
	}
	return components.filter((component) => patterns.some((pattern) => matches(pattern, component)));
}

/** The union of what the domains picked: each file once, under a name of its own, in an order that never varies. */
export function uniteComponents<T extends Component>(picked: T[]): (T & { names: string[] })[] {
	const rank = ({ plugin, path }: T): string => `${plugin?.id ?? ""}\0${path}`;
	const sorted = picked.toSorted((a, b) => compareNames(rank(a), rank(b)));
	// Only namesakes can be one file, which spares most components a look at the disk.
	const distinct = [...Map.groupBy(sorted, ({ name }) => name).values()].flatMap((namesakes) =>
		namesakes.length === 1
			? namesakes
			: [...Map.groupBy(namesakes, ({ path }) => realPath(path)).values()].flatMap((same) => same.slice(0, 1)),
	);
	const named = distinct.map((component) => ({ ...component, names: allNames(component) }));
	return qualify(named, ({ names }) => [...names]).sort((a, b) => compareNames(a.name, b.name));
}

/** From short to unmistakable. One of Pi's skills has only its own name, and so always keeps it. */
function allNames(component: Component): string[] {
	const { name, plugin, aliases } = component;
	if (!plugin) return "origin" in component && component.origin === "pi" ? [name] : [name, `repository:${name}`];
	const qualified = [`${plugin.name}:${name}`, `${plugin.id}:${name}`, `${plugin.id}:${aliases.at(-1)}`];
	return [name, ...qualified.map(typeableName)];
}

/** Those that a typed name may mean. One that is listed under that very name is the only one. */
export function answeringTo<T extends { name: string; names: string[] }>(name: string, components: T[]): T[] {
	const listed = components.find((component) => component.name === name);
	return listed ? [listed] : components.filter(({ names }) => names.includes(name));
}
