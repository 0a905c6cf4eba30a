import { existsSync } from "node:fs";
import { parse } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { unknownName } from "../../config/names.ts";
import { findPlaces, resolvePath } from "../../config/places.ts";
import { EntryKind } from "../../session/entries.ts";
import type { Session } from "../../session/session.ts";
import { Canvas, requireInRepository } from "./canvas.ts";

/** An alias stays with its file for the whole session, also once the canvas is closed. */
const tabEntry = new EntryKind<{ alias: string; path: string; isOpen: boolean }>("po-canvas", 1);
const MAX_OPEN = 16;

/** A session's canvases. */
export class Desk {
	readonly session: Session;
	readonly canvases: Canvas[] = [];
	current: Canvas | undefined;
	private readonly paths = new Map<string, string>();

	private constructor(session: Session) {
		this.session = session;
	}

	/** With the canvases that the session had open, as far as they can still be read. */
	static async restore(session: Session, ctx: ExtensionContext): Promise<Desk> {
		const desk = new Desk(session);
		for (const { alias, path, isOpen } of new Map(tabEntry.all(ctx).map((tab) => [tab.alias, tab])).values()) {
			const canvas = new Canvas(findPlaces(ctx.cwd), path, alias);
			desk.paths.set(alias, path);
			if (isOpen && (await canvas.refresh().catch(() => false))) desk.canvases.push(canvas);
		}
		desk.current = desk.canvases.at(-1);
		return desk;
	}

	async open(ctx: ExtensionContext, written: string, wanted?: string): Promise<Canvas> {
		const places = findPlaces(ctx.cwd);
		const candidates = [written, written.replace(/^@/, "").replace(/^(["'])(.*)\1$/, "$2")].flatMap((name) =>
			[ctx.cwd, places.repository].map((base) => resolvePath(base, name)),
		);
		const path = requireInRepository(
			places,
			candidates.find((candidate) => existsSync(candidate)) ?? resolvePath(ctx.cwd, written),
		);
		if (wanted && !/^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,39}$/u.test(wanted))
			throw new Error("An alias has up to 40 letters, digits, dots, _ and -.");
		if (wanted && (this.paths.get(wanted) ?? path) !== path)
			throw new Error(`The alias "${wanted}" belongs to ${this.paths.get(wanted)}.`);
		const alias = this.paths.entries().find(([, own]) => own === path)?.[0] ?? wanted ?? this.freeAlias(path);
		const canvas = this.canvases.find((open) => open.path === path) ?? new Canvas(places, path, alias);
		const isNew = !this.canvases.includes(canvas);
		if (isNew && this.canvases.length >= MAX_OPEN)
			throw new Error(`${MAX_OPEN} canvases are open, which is the limit. The user can close one with x.`);
		await canvas.refresh();
		if (isNew) {
			this.canvases.push(canvas);
			this.paths.set(alias, path);
			tabEntry.append(this.session.pi, { alias, path, isOpen: true });
		}
		return canvas;
	}

	close(canvas: Canvas): void {
		const index = this.canvases.indexOf(canvas);
		this.canvases.splice(index, 1);
		this.current = this.canvases[index] ?? this.canvases.at(-1);
		tabEntry.append(this.session.pi, { alias: canvas.alias, path: canvas.path, isOpen: false });
	}

	find(alias: string | undefined): Canvas {
		const [canvas, ...others] = this.canvases.filter((open) => open.alias === (alias ?? open.alias));
		if (canvas && others.length === 0) return canvas;
		const aliases = this.canvases.map((open) => open.alias);
		if (alias && this.paths.has(alias))
			throw new Error(`The canvas "${alias}" is closed. open_authoring_file opens it again.`);
		throw new Error(
			alias
				? unknownName("canvas", alias, aliases)
				: canvas
					? `Give the alias: ${aliases.join(", ")}.`
					: "No canvas is open.",
		);
	}

	private freeAlias(path: string): string {
		const stem =
			parse(path)
				.name.toLowerCase()
				.replace(/[^\p{L}\p{N}]+/gu, "-")
				.replace(/^-|-$/g, "")
				.slice(0, 30)
				.toWellFormed() || "file";
		let alias = stem;
		for (let count = 2; this.paths.has(alias); count++) alias = `${stem}-${count}`;
		return alias;
	}
}
