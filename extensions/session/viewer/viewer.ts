import { DynamicBorder, type ExtensionContext, rawKeyHint, type Theme } from "@earendil-works/pi-coding-agent";
import {
	type Component,
	decodePrintableKey,
	type Focusable,
	Input,
	parseKey,
	replaceControlCharacters,
	type TUI,
	truncateToWidth,
	wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
import { errorMessage } from "../../config/diagnostic.ts";
import type { Scene, ShownNote } from "./scene.ts";
import { TextPane } from "./text-pane.ts";

/** The rows of the screen that are not the document's: the viewer's own, and Pi's footer and status. */
const OTHER_ROWS = 11;
const MIN_ROWS = 5;
/** Keys that were meant for whatever was there before must not answer a question. */
const DEAF_MS = 400;
const HELP = [
	["↑↓ j k, space b, g G", "Move by a row, a page, or to an end"],
	["←→, v", "Move by a word, and select lines or words"],
	["/ n N, :", "Search, which selects the match, and go to a line"],
	["r, #", "Show Markdown's source, and the grid"],
	["c, d, ] [", "Add a note, delete it, and go to the next"],
];

/** Shows documents in place of the editor, for reading and attaching notes. */
export class Viewer implements Component, Focusable {
	readonly close: () => void;
	private readonly tui: TUI;
	private readonly theme: Theme;
	private readonly scene: () => Scene;
	private width = 0;
	private hasFocus = false;
	private deafUntil = 0;
	private question: { label: string; input: Input } | undefined;
	private message = "";
	private showsHelp = false;
	private query = "";
	private visited: ShownNote | undefined;

	private constructor(tui: TUI, theme: Theme, scene: () => Scene, close: () => void) {
		this.tui = tui;
		this.theme = theme;
		this.scene = scene;
		this.close = close;
	}

	/** Resolves when it is closed. With `asks`, the agent has opened it and waits for an answer. */
	static show(
		ctx: ExtensionContext,
		scene: () => Scene,
		{ asks, signal, onOpen }: { asks?: string; signal?: AbortSignal; onOpen?(viewer: Viewer): void } = {},
	): Promise<void> {
		return ctx.ui.custom<void>(
			(tui, theme, _keys, done) => {
				const viewer = new Viewer(tui, theme, scene, () => done());
				if (asks) viewer.deafUntil = Date.now() + DEAF_MS;
				if (signal?.aborted) done();
				signal?.addEventListener("abort", viewer.close);
				onOpen?.(viewer);
				return viewer;
			},
			asks ? { blocked: { kind: "question", message: asks } } : undefined,
		);
	}

	get focused(): boolean {
		return this.hasFocus;
	}

	set focused(value: boolean) {
		this.hasFocus = value;
		if (this.question) this.question.input.focused = value;
	}

	/** Whether the user can see the document. */
	get isClear(): boolean {
		return this.hasFocus && !this.showsHelp;
	}

	invalidate(): void {
		this.scene().pane.invalidate();
	}

	get isTyping(): boolean {
		return this.question !== undefined;
	}

	/** Lays the scene out now, and shows it soon. */
	redraw(): void {
		if (this.width > 0) this.render(this.width);
		this.tui.requestRender();
	}

	say(message: string): void {
		this.message = message;
		this.tui.requestRender();
	}

	/** For a step that one stray letter must not take. */
	confirm(what: string, run: () => unknown): void {
		this.ask(`Press Enter to ${what}`, (text) => text || run());
	}

	/** Takes one line of text. If `use` fails, the text stays for another try. */
	ask(label: string, use: (text: string) => unknown): void {
		const input = new Input();
		const question = { label, input };
		input.focused = true;
		input.onEscape = () => {
			this.question = undefined;
		};
		input.onSubmit = (text) => {
			this.question = undefined;
			this.attempt(
				() => use(text.trim()),
				() => {
					this.question ??= question;
				},
			);
		};
		this.question = question;
	}

	render(width: number): string[] {
		const { theme, question } = this;
		this.width = width;
		const scene = this.scene();
		const { pane, notes = [], isChanged, keys } = scene;
		const height = Math.max(MIN_ROWS, this.tui.terminal.rows - OTHER_ROWS);
		const clip = (line: string): string => truncateToWidth(` ${line}`, width, "…");
		const page = pane.render(width, height, theme, { notes: notes.flatMap(({ place }) => place ?? []), isChanged });
		const help = [
			...HELP.slice(0, scene.annotate ? undefined : -1),
			...keys.flatMap(({ key, label, help: text = label }) => (text ? [[key, text]] : [])),
		];
		const body = this.showsHelp
			? page.map((_, row) =>
					clip(help[row] ? `${theme.fg("accent", help[row][0]?.padEnd(22) ?? "")}${help[row][1]}` : ""),
				)
			: page;
		const stale = notes.filter(({ place }) => !place).length;
		const counts = [
			pane.position,
			notes.length > 0 && `${notes.length} ${notes.length === 1 ? "note" : "notes"}`,
			stale > 0 && `${stale} stale`,
		]
			.filter(Boolean)
			.join(" · ");
		const said = this.message || this.noteHere(scene)?.label;
		const hints = [
			...(scene.annotate ? [rawKeyHint("c", "note")] : []),
			...keys.flatMap(({ key, label }) => (label ? rawKeyHint(key, label) : [])),
			rawKeyHint("?", "keys"),
			rawKeyHint("esc", "close"),
		];
		const [first = "", second, third] = wrapTextWithAnsi(
			replaceControlCharacters(said ?? counts),
			Math.max(10, width - 2),
		).map((line) => theme.fg(said ? "warning" : "dim", line));
		const foot = question
			? [clip(this.message ? first : theme.fg("accent", question.label)), ...question.input.render(width)]
			: [clip(first), clip(third ? `${second} ${third}` : (second ?? hints.join("  ")))];
		const edge = new DynamicBorder((text) => theme.fg("border", text)).render(width);
		return [...edge, clip(scene.title(theme, width - 2)), ...body, ...foot, ...edge];
	}

	handleInput(data: string): void {
		if (Date.now() < this.deafUntil) {
			this.deafUntil = Date.now() + 2 * DEAF_MS;
			return;
		}
		this.message = "";
		if (this.question)
			this.question.input.handleInput(data.startsWith("\x1b[200~") ? data.replace(/[\r\n]+/g, " ") : data);
		else if (this.showsHelp) this.showsHelp = false;
		else
			this.attempt(() =>
				this.press(/^[!-~]$/.test(data) ? data : decodePrintableKey(data)?.trim() || parseKey(data) || ""),
			);
		this.tui.requestRender();
	}

	private press(key: string): unknown {
		const scene = this.scene();
		const { pane, annotate } = scene;
		const own = scene.keys.find((candidate) => candidate.key === key);
		if (own) return own.run(this);
		if (key === "escape" || key === "q" || key === "ctrl+c")
			return (key === "escape" && pane.clearSelection()) || (scene.onClose ? scene.onClose(this) : this.close());
		if (key === "?") this.showsHelp = true;
		else if (key === "#") pane.showsGrid = !pane.showsGrid;
		else if (key === "c" && annotate) {
			const save = annotate(pane.selection());
			this.ask("Note", (text) => {
				pane.clearSelection();
				return text && save(text);
			});
		} else if (key === "d" && annotate)
			return this.noteHere(scene)?.remove() ?? this.say("No note is here. ] goes to the next.");
		else if (key === "]" || key === "[") return this.visitNote(scene, key === "]" ? 1 : -1);
		else if (pane instanceof TextPane && ["/", "n", "N", ":"].includes(key)) this.navigate(key);
		else pane.handle(key);
		this.visited = undefined;
		return undefined;
	}

	private navigate(key: string): void {
		const withPane = (use: (pane: TextPane) => void): void => {
			const { pane } = this.scene();
			if (pane instanceof TextPane) use(pane);
		};
		const find = (direction: 1 | -1): void =>
			withPane(
				(pane) =>
					!this.query ||
					pane.search(this.query, direction) ||
					this.say(`"${this.query}" is not in what can be shown.`),
			);
		if (key === ":")
			this.ask("Go to line", (text) =>
				withPane((pane) => Number(text) >= 1 && pane.goTo(Math.floor(Number(text)) - 1)),
			);
		else if (key !== "/") find(key === "n" ? 1 : -1);
		else
			this.ask("Search", (text) => {
				this.query = text || this.query;
				find(1);
			});
	}

	private noteHere({ pane, notes = [] }: Scene): ShownNote | undefined {
		const here = pane.selection();
		const overlaps = ({ place }: ShownNote): boolean => {
			if (!place) return false;
			if ("start" in place) return "start" in here && place.start <= here.end && here.start <= place.end;
			return (
				"x" in here &&
				place.x < here.x + here.width &&
				here.x < place.x + place.width &&
				place.y < here.y + here.height &&
				here.y < place.y + place.height
			);
		};
		return notes.find(({ label }) => label === this.visited?.label) ?? notes.find(overlaps);
	}

	/** A stale note has no place to go to, so it is only shown. */
	private visitNote(scene: Scene, step: number): void {
		const { notes = [], pane } = scene;
		const index = notes.indexOf(this.noteHere(scene) as ShownNote);
		this.visited = notes.at((index < 0 ? Math.min(0, step) : index + step) % notes.length);
		if (this.visited?.place) pane.reveal(this.visited.place);
	}

	private attempt(action: () => unknown, onError = (): void => {}): void {
		(async () => action())().then(
			() => this.tui.requestRender(),
			(error) => {
				onError();
				this.say(errorMessage(error));
			},
		);
	}
}
