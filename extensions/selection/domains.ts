import type { Domain, Domains } from "../config/domains.ts";
import type { Sourced } from "../config/files.ts";
import { unknownName } from "../config/names.ts";
import { parseDomains, type Reasoned } from "./selection.ts";

/** The domains that `names` stand for, each once. An alias expands once, and hides a domain of its name. */
export function expandDomains({ byName, aliases }: Domains, names: Sourced<string[]>): Reasoned<Domain>[] {
	const selected = new Map<string, Reasoned<Domain>>();
	const add = (name: string, source: string, reason: string, others: Iterable<string> = []): void => {
		const domain = byName.get(name);
		if (!domain) throw new Error(`${source}: ${unknownName("domain", name, [...byName.keys(), ...others])}`);
		if (!selected.has(name)) selected.set(name, { ...domain, reason });
	};
	for (const name of names.value) {
		const alias = aliases.get(name);
		if (!alias) add(name, names.source, names.source, aliases.keys());
		else {
			for (const [index, member] of alias.domains.entries()) {
				add(member, alias.at(index), `${names.source}, alias ${name} (${alias.at()})`);
			}
		}
	}
	return [...selected.values()];
}

/** Applies the argument of `/domains`. It edits `current` if it starts with `+` or `-`, and else replaces it. */
export function editDomains(domains: Domains, current: string[], argument: Sourced<string>): string[] {
	if (/^[\s,]*$/.test(argument.value)) throw new Error(`${argument.source}: Name some domains, or none.`);
	const kept = /^\s*[+-]/.test(argument.value) ? current : [];
	const names = new Set(kept.flatMap((name) => domains.aliases.get(name)?.domains ?? name));
	for (const word of parseDomains(argument.value.replace(/(?<=^|[\s,])([+-])\s+/g, "$1"))) {
		const name = word.replace(/^[+-]/, "");
		// A domain that has left the file can still be switched off.
		if (word.startsWith("-") && names.delete(name)) continue;
		for (const domain of expandDomains(domains, { value: [name], source: argument.source })) {
			if (word.startsWith("-")) names.delete(domain.name);
			else names.add(domain.name);
		}
	}
	return [...names];
}
