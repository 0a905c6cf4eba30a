import { hash } from "node:crypto";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Errors } from "typebox/value";
import { unknownName } from "../../config/names.ts";
import { inert, notify, show } from "../../session/output.ts";
import type { Session } from "../../session/session.ts";
import type { Answer, Call, Capability } from "./capability.ts";
import { Desk } from "./desk.ts";
import { GRID } from "./grid.ts";
import { READING } from "./reading.ts";
import { Screen } from "./screen.ts";
import type { UseInput } from "./tools.ts";
import { WRITING } from "./writing.ts";

const CAPABILITIES = [...READING, ...WRITING, ...GRID];

/** What the user's command and the agent's tools do. */
export class Author {
	private readonly desk: Desk;
	private readonly screen: Screen;

	private constructor(desk: Desk) {
		this.desk = desk;
		this.screen = new Screen(desk);
	}

	static async start(session: Session, ctx: ExtensionContext): Promise<Author> {
		return new Author(await Desk.restore(session, ctx));
	}

	async show(ctx: ExtensionContext, path: string): Promise<void> {
		const canvas = path ? await this.desk.open(ctx, path) : this.desk.current;
		if (!canvas) throw new Error("No canvas is open. Use /author PATH, or /author on to let the agent open one.");
		if (ctx.mode !== "tui")
			return show(ctx, inert(`${canvas.name} is open as "${canvas.alias}". Only the terminal UI can show it.`));
		await canvas.refresh().catch(() => {});
		this.screen.show(ctx, canvas);
	}

	async open(ctx: ExtensionContext, path: string, alias: string | undefined): Promise<Answer> {
		const { desk, screen } = this;
		const canvas = await desk.open(ctx, path, alias);
		// What the user is typing or selecting must not turn into the viewer's keys, or into a note on another file.
		if (screen.isOpen) screen.redraw();
		else if (ctx.mode === "tui" && ctx.ui.getEditorText() === "") screen.show(ctx, canvas);
		else {
			desk.current = canvas;
			if (ctx.mode === "tui") notify(ctx, `The agent has opened ${canvas.name}. /author shows it.`, "info");
		}
		return { alias: canvas.alias, path: canvas.name };
	}

	async describe(ctx: ExtensionContext, alias: string | undefined): Promise<Answer> {
		const { desk, screen } = this;
		if (!alias) {
			for (const canvas of desk.canvases) await canvas.refresh().catch(() => {});
			return {
				canvases: desk.canvases.map((canvas) => ({
					alias: canvas.alias,
					path: canvas.name,
					ready: !canvas.trouble,
					visible: screen.shows(canvas),
				})),
			};
		}
		const call = await this.callOn(ctx, alias, undefined);
		const { catalogToken, offered } = catalogOf(call);
		const { document, name } = call.canvas;
		const size =
			document.kind === "image" ? { width: document.width, height: document.height } : { lines: document.lineCount };
		return {
			alias,
			path: name,
			...size,
			catalogToken,
			tools: offered.map(({ name: own, description, inputSchema }) => ({ name: own, description, inputSchema })),
		};
	}

	async use(
		ctx: ExtensionContext,
		{ alias, catalogToken, name, arguments: input = {} }: UseInput,
		signal: AbortSignal | undefined,
	): Promise<Answer> {
		const call = await this.callOn(ctx, alias, signal);
		const catalog = catalogOf(call);
		const named = ({ name: own }: Capability): boolean => own === name || own === `author_${name}`;
		const wanted = catalog.offered.find(named);
		const obstacle = !wanted && CAPABILITIES.find(named)?.obstacle(call);
		if (obstacle) throw new Error(obstacle);
		if (catalogToken !== catalog.catalogToken)
			throw new Error(`That catalogToken is stale, or another canvas's. Describe "${call.canvas.alias}" again.`);
		if (!wanted)
			throw new Error(
				unknownName(
					"capability",
					name,
					catalog.offered.map((other) => other.name),
				),
			);
		const [problem] = Errors(wanted.inputSchema, input);
		if (problem)
			throw new Error(
				`arguments${problem.instancePath} ${problem.message}. ${wanted.name} takes ${JSON.stringify(wanted.inputSchema)}`,
			);
		const answer = await wanted.run(call, input as never);
		await call.canvas.refresh().catch(() => {});
		this.screen.redraw();
		return answer;
	}

	private async callOn(
		ctx: ExtensionContext,
		alias: string | undefined,
		signal: AbortSignal | undefined,
	): Promise<Call> {
		const canvas = this.desk.find(alias);
		await canvas.refresh();
		// The grid is of what is on the screen, which must be the file as it is now.
		this.screen.redraw();
		return { session: this.desk.session, ctx, canvas, screen: this.screen, signal };
	}
}

function catalogOf(call: Call): { catalogToken: string; offered: Capability[] } {
	const offered = CAPABILITIES.filter(({ obstacle }) => !obstacle(call));
	const { canvas } = call;
	const names = offered.map(({ name }) => name).join();
	// A token that has been replaced stays stale, even if the same capabilities come back.
	if (canvas.catalog.names !== names) canvas.catalog = { names, turn: canvas.catalog.turn + 1 };
	return { catalogToken: hash("sha256", `${canvas.lease} ${canvas.catalog.turn}`).slice(0, 12), offered };
}
