import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import {
	Document,
	isAlias,
	isCollection,
	isMap,
	isScalar,
	isSeq,
	LineCounter,
	type Node,
	parseDocument,
	visit,
} from "yaml";
import type { Choice } from "../../config/config.ts";
import { starterPath } from "../../config/files.ts";
import { realPath } from "../../config/places.ts";
import { replaceFile } from "../../config/replace-file.ts";
import { featureName } from "../../selection/features.ts";
import { layersOf, packageUses } from "../../selection/mode.ts";
import type { Sources } from "../../selection/selection.ts";

/** The team's entry in a `modes.yaml`, as the file was when it was read. */
export class CategoriesFile {
	readonly path: string;
	readonly before: string;
	private readonly line: number;
	private readonly existed: boolean;

	/** Finds the entry whose categories count in this mode. */
	constructor({ config }: Sources, mode: Choice["majorMode"]) {
		const uses = packageUses(config.modes, layersOf(config.modes, mode)).filter(
			({ name }) => featureName(name) === "team",
		);
		const use = uses.findLast(({ config: own }) => own.categories) ?? uses.at(-1);
		const [, file = "", line] = /^(.*):(\d+)$/s.exec(use?.source ?? "") ?? [];
		if (!use) throw new Error('This mode lacks the feature "team", which holds the categories.');
		this.existed = !file.startsWith("starter ");
		this.path = this.existed ? file : join(config.places.personal, "modes.yaml");
		this.before = readFileSync(this.existed ? file : starterPath("modes"), "utf8");
		this.line = Number(line);
	}

	/** The file's text with these categories set, or removed where the list is empty. Only the team's entry is written anew. */
	changed(categories: Record<string, string[]>): string {
		const lineCounter = new LineCounter();
		const document = parseDocument(this.before, { lineCounter });
		const placeOf = (node: Node): { line: number; col: number } => lineCounter.linePos(node.range?.[0] ?? 0);
		let found: { node: Node; isFlow: boolean } | undefined;
		visit(document, {
			Node: (key, node, path) => {
				const name = featureName(String(isMap(node) ? node.get("name") : node));
				if (typeof key === "number" && name === "team" && placeOf(node).line === this.line)
					found = { node, isFlow: path.some((outer) => isCollection(outer) && outer.flow) };
			},
		});
		const entry = isScalar(found?.node)
			? document.createNode({ name: found.node }, { flow: found.isFlow })
			: found?.node;
		if (!found || !isMap(entry) || [entry.get("config"), entry.getIn(["config", "categories"])].some(isAlias))
			throw new Error(
				`Po cannot change the team's entry as it is written at ${this.path}:${this.line}. Use /po edit modes.`,
			);
		for (const [name, models] of Object.entries(categories)) {
			const path = ["config", "categories", name];
			const old = entry.getIn(path, true) as Node | undefined;
			// A model that stays keeps its thinking level.
			const kept = (model: string): unknown =>
				(isSeq(old) ? old.items : [old]).find((item) => isMap(item) && item.get("model") === model) ?? model;
			if (models.length > 0)
				entry.setIn(
					path,
					Object.assign(document.createNode(models.map(kept), { flow: true }), { comment: old?.comment }),
				);
			else if (old) entry.deleteIn(path);
		}
		const [start = 0, , end = 0] = found.node.range ?? [];
		Object.assign(found.node, { commentBefore: undefined, spaceBefore: false });
		const lineEnd = this.before.includes("\r\n") ? "\r\n" : "\n";
		const text = new Document(entry)
			.toString({ lineWidth: 0, flowCollectionPadding: false, verifyAliasOrder: false })
			.trimEnd()
			.replace(/\r?\n/g, lineEnd + " ".repeat(placeOf(found.node).col - 1));
		return this.before.slice(0, start) + text + this.before.slice(this.before.slice(0, end).trimEnd().length);
	}

	requireUnchanged(): void {
		const now = existsSync(this.path) ? readFileSync(this.path, "utf8") : undefined;
		if (now !== (this.existed ? this.before : undefined))
			throw new Error(
				`${this.path} has changed meanwhile, so nothing was written. The user can run /method setup again.`,
			);
	}

	write(text: string): void {
		this.requireUnchanged();
		mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
		replaceFile(realPath(this.path), text, statSync(this.path, { throwIfNoEntry: false })?.mode);
	}
}
