import { basename } from "node:path";
import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import { replaceControlCharacters, visibleWidth } from "@earendil-works/pi-tui";
import { errorMessage } from "../../config/diagnostic.ts";
import { requireModel } from "../../session/commands/command.ts";
import { oneLine } from "../../session/figures.ts";
import { lastReply, textOf } from "../../session/messages.ts";
import { notify } from "../../session/output.ts";
import { TextDocument } from "../../session/viewer/document.ts";
import { defused } from "../../session/viewer/glyphs.ts";
import { cellName, parseCell } from "../../session/viewer/grid.ts";
import type { Pane } from "../../session/viewer/pane.ts";
import { anchorAt, describePlace, listNotes, quoted } from "../../session/viewer/place.ts";
import { paneFor, type Scene } from "../../session/viewer/scene.ts";
import { Viewer } from "../../session/viewer/viewer.ts";
import type { Canvas } from "./canvas.ts";
import type { Desk } from "./desk.ts";

const POLL_MS = 250;

/** The desk in the terminal. */
export class Screen {
	private readonly desk: Desk;
	private viewer: Viewer | undefined;
	/** The request log or the changes, in place of the document. */
	private aside: { title: string; pane: Pane } | undefined;
	/** Requests that Pi has yet to take. A hook may drop one, and Esc empties the queue. */
	private readonly sending = new Map<string, () => Promise<void>>();
	private seen = { layout: "", generation: 0 };

	constructor(desk: Desk) {
		const { pi } = desk.session;
		this.desk = desk;
		pi.on("message_start", async ({ message }, ctx) => {
			const text =
				message.role === "user" &&
				(typeof message.content === "string" ? message.content : textOf(message.content));
			for (const [request, accept] of this.sending) {
				if (!(text || "").includes(request)) continue;
				this.sending.delete(request);
				await accept().catch((error) => notify(ctx, errorMessage(error)));
			}
		});
		pi.on("agent_settled", (_event, ctx) =>
			this.viewer?.say(`The agent: ${oneLine(textOf(lastReply(ctx)?.content), 150) || "ended its turn."}`),
		);
		pi.on("input", ({ text, images }) => {
			const canvas = desk.current;
			if (!canvas || !this.viewer || text.startsWith("/") || this.sending.has(text)) return undefined;
			return { action: "transform", text: `${text}\n\n${this.context(canvas, text)}`, images };
		});
		pi.on("session_shutdown", () => this.viewer?.close());
	}

	/** Whether the user can see that canvas's document. */
	shows(canvas: Canvas): boolean {
		return Boolean(this.viewer?.isClear) && !this.aside && this.desk.current === canvas;
	}

	get isOpen(): boolean {
		return this.viewer !== undefined;
	}

	get isTyping(): boolean {
		return this.viewer?.isTyping ?? false;
	}

	redraw(): void {
		this.viewer?.redraw();
	}

	/** Goes up whenever something else has been on the screen. */
	get generation(): number {
		const { current } = this.desk;
		const layout = JSON.stringify([
			current?.lease,
			current?.pane.layout,
			current?.pane.showsGrid,
			this.aside?.title,
			Boolean(this.viewer),
		]);
		if (layout !== this.seen.layout) this.seen = { layout, generation: this.seen.generation + 1 };
		return this.seen.generation;
	}

	show(ctx: ExtensionContext, canvas: Canvas): void {
		this.desk.current = canvas;
		this.aside = undefined;
		// A user who is talking cannot press the key.
		if (this.desk.session.features.get("voice")?.listener?.()) canvas.pane.showsGrid = true;
		if (this.viewer) this.viewer.say("");
		else void this.run(ctx, canvas);
	}

	private async run(ctx: ExtensionContext, first: Canvas): Promise<void> {
		let seen = { canvas: first, pane: first.pane, trouble: "" };
		const poll = setInterval(async () => {
			const canvas = this.desk.current ?? first;
			const [hasChanged, trouble] = await canvas.refresh().then(
				(changed) => [changed, ""] as const,
				(error) => [false, errorMessage(error)] as const,
			);
			if (trouble !== seen.trouble) this.viewer?.say(trouble);
			else if (canvas === seen.canvas && canvas.pane !== seen.pane && canvas.pane.hasLostSelection)
				this.viewer?.say("The text that you had selected has changed.");
			if (hasChanged) this.viewer?.redraw();
			seen = { canvas, pane: canvas.pane, trouble };
		}, POLL_MS);
		const onOpen = (viewer: Viewer): void => {
			this.viewer = viewer;
		};
		await Viewer.show(ctx, () => this.scene(ctx, this.desk.current ?? first), { onOpen }).finally(() =>
			clearInterval(poll),
		);
		this.viewer = undefined;
	}

	private scene(ctx: ExtensionContext, canvas: Canvas): Scene {
		const { desk, aside } = this;
		void this.generation;
		const showAside = (title: string, name: string, text: string): void => {
			this.aside = { title: `${title}: ${canvas.name}`, pane: paneFor(new TextDocument(name, Buffer.from(text))) };
		};
		if (aside) {
			const back = (): void => {
				this.aside = undefined;
			};
			return {
				title: (theme) => theme.bold(replaceControlCharacters(aside.title)),
				pane: aside.pane,
				keys: ["escape", "q", "l", "L", "D"].map((key) => ({ key, run: back })),
			};
		}
		const turn = (step: number): void => {
			desk.current = desk.canvases.at((desk.canvases.indexOf(canvas) + step) % desk.canvases.length);
		};
		const log = (): string =>
			canvas.record.requests
				.toReversed()
				.map(({ at, text }) => `── Sent ${new Date(at).toLocaleString("sv-SE")}\n${text}\n`)
				.join("\n");
		const close = (viewer: Viewer): void => {
			desk.close(canvas);
			if (!desk.current) viewer.close();
		};
		return {
			title: (theme, width) => tabs(desk.canvases, canvas, theme, width),
			pane: canvas.pane,
			isChanged: canvas.changes?.isChanged,
			notes: canvas.record.notes
				.filter(({ isSent }) => !isSent)
				.map((note) => {
					const place = canvas.placeOf(note);
					const was = place
						? ""
						: ` (stale${"quote" in note.anchor ? `, on "${oneLine(note.anchor.quote, 30)}"` : ""})`;
					return {
						label: `${note.by === "agent" ? "The agent's note" : "Note"} ${note.id}${was}: ${note.text}`,
						place,
						remove: () => canvas.removeNote(note.id),
					};
				}),
			annotate(place) {
				const anchor = anchorAt(canvas.document, place);
				return (text) => canvas.addNote(anchor, text, "user");
			},
			keys: [
				{
					key: "s",
					label: "send",
					help: "Send the notes as one request",
					run: (viewer) =>
						canvas.request("") &&
						viewer.ask("Send the notes, with a message if you like", (text) => this.sendNotes(ctx, canvas, text)),
				},
				{
					key: "m",
					label: "message",
					help: "Write to the agent about this canvas",
					run: (viewer) => viewer.ask("Message", (text) => text && this.send(ctx, text)),
				},
				{
					key: "D",
					label: canvas.changes && "changes",
					help: "Show what changed since the last request",
					run: () => showAside("Since the last request", ".diff", canvas.changes?.patch ?? "Nothing has changed."),
				},
				{
					key: "l",
					label: "log",
					help: "Show the requests that were sent",
					run: () => showAside("Requests", "log", log() || "None has been sent."),
				},
				{
					key: "L",
					help: "List the notes in full",
					run: () =>
						showAside("Notes", "notes", listNotes(canvas.document, canvas.record.notes) || "There are none."),
				},
				{ key: "tab", help: "Go to the next tab, and with shift the previous", run: () => turn(1) },
				{ key: "shift+tab", run: () => turn(-1) },
				{ key: "x", help: "Close the tab. Its notes stay.", run: close },
			],
		};
	}

	private async sendNotes(ctx: ExtensionContext, canvas: Canvas, message: string): Promise<void> {
		await canvas.refresh();
		const { text, accept } = canvas.request(message);
		if (this.sending.has(text) && ctx.hasPendingMessages())
			throw new Error("These notes are waiting for the agent's next step.");
		this.sending.set(text, accept);
		this.send(ctx, text);
	}

	private send(ctx: ExtensionContext, text: string): void {
		requireModel(ctx);
		this.desk.session.pi.sendUserMessage(text, { deliverAs: "steer" });
		this.viewer?.say("Sent.");
	}

	/** What the user is looking at. A cell is resolved now, since the view may have moved when the model asks. */
	private context(canvas: Canvas, said: string): string {
		const { document, pane } = canvas;
		const named = this.shows(canvas) && pane.showsGrid ? (said.match(/\b(?:[a-h]-?|[B-H] )[1-8]\b/gi) ?? []) : [];
		const cells = [...new Set(named.map((name) => cellName(parseCell(name))))].map((name) => {
			const places = pane
				.resolve(parseCell(name))
				.map(
					(place) =>
						describePlace(document, place) +
						(document.kind === "text" && "start" in place
							? ` ${quoted(document.text.slice(place.start, place.end))}`
							: ""),
				);
			return `Cell ${name}: ${places.join("; ") || "empty"}`;
		});
		return [`Author document: ${defused(canvas.path)} (canvas ${canvas.alias})`, ...cells].join("\n");
	}
}

/** As many as fit, the current one among them. */
function tabs(canvases: Canvas[], current: Canvas, theme: Theme, width: number): string {
	const labels = canvases.map((canvas) => {
		const name = replaceControlCharacters(canvases.length > 1 ? basename(canvas.name) : canvas.name);
		return canvas === current ? theme.bold(theme.fg("accent", `[${name}]`)) : theme.fg("muted", name);
	});
	let first = 0;
	while (
		first < canvases.indexOf(current) &&
		visibleWidth(labels.slice(first, canvases.indexOf(current) + 1).join("  ")) > width - 2
	)
		first++;
	return (first > 0 ? "… " : "") + labels.slice(first).join("  ");
}
