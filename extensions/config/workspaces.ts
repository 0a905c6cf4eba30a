import type { SourceFile } from "./files.ts";
import { resolvePath, samePath } from "./places.ts";
import type { WorkspacesFile } from "./schema/workspaces.ts";

export interface Workspace {
	name: string;
	alias: string | undefined;
	instructions: string;
	metadata: Record<string, unknown>;
	source: string;
}

export function readWorkspaces(file: SourceFile<WorkspacesFile> | undefined): Workspace[] {
	if (!file) return [];
	const workspaces: Workspace[] = [];
	for (const [index, { path = ".", instructions = "", metadata = {}, ...names }] of file.data.workspaces.entries()) {
		const source = file.at("workspaces", index);
		if (!samePath(resolvePath(file.base, path), file.base)) {
			throw new Error(`${source}: A workspace's path must be the repository's root, not ${path}.`);
		}
		const [name, alias] = [names.name.trim(), names.alias?.trim()];
		const taken = [name, alias].find((word) => word && findWorkspace(workspaces, word));
		if (taken) throw new Error(`${source}: Another workspace is called "${taken}" already.`);
		workspaces.push({ name, alias, instructions, metadata, source });
	}
	return workspaces;
}

/** By name or alias, in any case. */
export function findWorkspace(workspaces: readonly Workspace[], word: string): Workspace | undefined {
	return workspaces.find(({ name, alias }) => [name, alias].some((own) => own?.toLowerCase() === word.toLowerCase()));
}
