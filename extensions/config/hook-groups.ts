import { readSource } from "./files.ts";
import type { Places } from "./places.ts";
import type { HookRow } from "./schema/hooks.ts";
import { below, type Locate } from "./yaml-file.ts";

export interface HookGroup {
	core: boolean;
	rows: HookRow[];
	at: Locate;
}

export async function loadHookGroups(
	{ personal, local, repository }: Places,
	trusted: boolean,
): Promise<ReadonlyMap<string, HookGroup>> {
	const files = [
		await readSource("hooks", personal, personal),
		trusted && local ? await readSource("hooks", local, repository) : undefined,
	];
	const groups = new Map<string, HookGroup>();
	for (const { data, at } of files.filter((file) => file !== undefined)) {
		for (const [id, group] of Object.entries(data.groups ?? {})) {
			if (group === null) groups.delete(id);
			else groups.set(id, { core: group.core ?? false, rows: group.hooks, at: below(at, "groups", id) });
		}
	}
	return groups;
}
