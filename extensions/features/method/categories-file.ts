import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { isMap, isScalar, LineCounter, type Node, parseDocument, visit } from "yaml";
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

	/** The file's text with these categories set, or removed where the list is empty. */
	changed(categories: Record<string, string[]>): string {
		const lineCounter = new LineCounter();
		const document = parseDocument(this.before, { lineCounter });
		const isEntry = (node: Node): boolean =>
			lineCounter.linePos(node.range?.[0] ?? 0).line === this.line &&
			featureName(String(isMap(node) ? node.get("name") : node)) === "team";
		let isFound = false;
		visit(document, {
			Node(key, node) {
				if (typeof key !== "number" || !isEntry(node)) return undefined;
				isFound = true;
				if (isScalar(node)) return Object.assign(document.createNode({ name: node }), { range: node.range });
				for (const [name, models] of Object.entries(categories)) {
					const path = ["config", "categories", name];
					if (!isMap(node)) continue;
					if (models.length > 0) node.setIn(path, document.createNode(models, { flow: true }));
					else if (node.hasIn(path)) node.deleteIn(path);
				}
				return visit.BREAK;
			},
		});
		if (!isFound)
			throw new Error(`Po cannot find the team's entry at ${this.path}:${this.line}. Use /po edit modes.`);
		const text = document.toString({ lineWidth: 0, flowCollectionPadding: false });
		return this.before.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text;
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
