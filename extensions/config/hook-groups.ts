import type { SourceFile } from "./files.ts";
import type { HookRow, HooksFile } from "./schema/hooks.ts";
import { below, type Locate } from "./yaml-file.ts";

export interface HookGroup {
	core: boolean;
	rows: HookRow[];
	at: Locate;
}

export function mergeHookGroups(files: SourceFile<HooksFile>[]): ReadonlyMap<string, HookGroup> {
	const groups = new Map<string, HookGroup>();
	for (const { data, at } of files) {
		for (const [id, group] of Object.entries(data.groups ?? {})) {
			if (group === null) groups.delete(id);
			else groups.set(id, { core: group.core ?? false, rows: group.hooks, at: below(at, "groups", id) });
		}
	}
	return groups;
}
