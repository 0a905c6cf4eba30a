import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { Config } from "../config/config.ts";
import { attempt, type Diagnostic } from "../config/diagnostic.ts";
import { compareNames } from "../config/names.ts";
import { isRecord } from "../config/record.ts";
import { readYaml } from "../config/yaml-file.ts";
import { type Found, isFolder } from "./disk.ts";
import { fieldText } from "./front-matter.ts";

export interface WorkflowRef {
	/** The file's, without `.workflow.yml`. */
	name: string;
	title: string;
	description: string;
	path: string;
}

const SUFFIX = /\.workflow\.ya?ml$/;
const MAX_DESCRIPTION = 1024;

export function workflowName(path: string): string {
	return basename(path).replace(SUFFIX, "");
}

export function repositoryWorkflows(repository: string): string[] {
	return ["automations", ".po"].flatMap((folder) => filesIn(join(repository, folder, "workflows")));
}

/** The repository's workflows if it is trusted, and the personal ones. The first of a name wins. */
export function findWorkflows({ places, trusted }: Pick<Config, "places" | "trusted">): Found<WorkflowRef> {
	const diagnostics: Diagnostic[] = [];
	const paths = [
		...(trusted ? repositoryWorkflows(places.repository) : []),
		...filesIn(join(places.personal, "workflows")),
	];
	const items = [...Map.groupBy(paths, workflowName)].map(([name, [path = ""]]) => {
		const data = attempt(diagnostics, path, () => readYaml(path).data);
		const fields = isRecord(data) ? data : {};
		return {
			name,
			path,
			title: fieldText(fields.name),
			description: fieldText(fields.description).slice(0, MAX_DESCRIPTION).toWellFormed(),
		};
	});
	return { items: items.sort((a, b) => compareNames(a.name, b.name)), diagnostics };
}

function filesIn(folder: string): string[] {
	const names = isFolder(folder) ? (attempt([], folder, () => readdirSync(folder)) ?? []) : [];
	return names
		.filter((name) => SUFFIX.test(name) && !name.startsWith("."))
		.sort(compareNames)
		.map((name) => join(folder, name));
}
