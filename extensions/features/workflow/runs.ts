import { EventEmitter } from "node:events";
import { basename } from "node:path";
import { unknownName } from "../../config/names.ts";
import { findPlaces } from "../../config/places.ts";
import type { BackgroundWork } from "../../session/background.ts";
import { Anchor, type Parent } from "../../session/children/anchor.ts";
import type { Stage } from "../../session/children/stage.ts";
import { Ended } from "../../session/deadline.ts";
import type { Order } from "./launch.ts";
import type { Run } from "./run.ts";
import type { Header, RunState } from "./state.ts";

export interface Going {
	run: Run;
	done: Promise<Header>;
	controller: AbortController;
}

/** The workflows that one session runs. It outlives a reload. */
export class Runs extends EventEmitter<{ change: [] }> implements BackgroundWork {
	readonly anchor = new Anchor();
	readonly going = new Map<string, Going>();
	/** The ended runs that the model started, and has yet to hear of. */
	readonly untold = new Map<string, RunState>();

	running(): { description: string; startedAt: number }[] {
		return [...this.going].map(([id, { run }]) => ({
			description: `workflow run ${id}: ${run.workflow.name}`,
			startedAt: run.state.header.startedAt,
		}));
	}

	async stageOf({ session, ctx }: Parent): Promise<Stage> {
		if (session.error) throw session.error;
		return {
			anchor: this.anchor,
			sources: await session.currentSources(ctx),
			choice: session.loadout.choice,
			attended: ctx.hasUI,
		};
	}

	/** `onStart` sees the run before its first step. */
	async start(
		parent: Parent,
		stage: Stage,
		order: Order,
		{ tellsModel = false, onStart = (_run: Run): void => {} } = {},
	): Promise<Going> {
		if (parent.session.minorModes.isOn("plan")) throw new Error("Plan mode runs no workflows. /plan off ends it.");
		const { run, finish } = await (await import("./launch.ts")).launch(parent, stage, order);
		const { id } = run.state.header;
		const controller = new AbortController();
		onStart(run);
		const done = finish(controller.signal).finally(() => {
			this.going.delete(id);
			if (tellsModel) this.untold.set(id, run.state);
			this.emit("change");
		});
		const going = { run, done, controller };
		this.going.set(id, going);
		this.emit("change");
		return going;
	}

	/** The run of that ID, or else the repository's latest. */
	async find(cwd: string, id: string | undefined): Promise<RunState> {
		const states = (await import("./state.ts")).storedRuns(findPlaces(cwd));
		const ids = states.map(({ folder }) => basename(folder));
		const wanted = id?.trim().toLowerCase() ?? ids[0] ?? "";
		const state = this.going.get(wanted)?.run.state ?? states[ids.indexOf(wanted)];
		if (!state)
			throw new Error(ids.length > 0 ? unknownName("run", wanted, ids) : "No workflow has run in this repository.");
		return state;
	}

	async stop(state: RunState): Promise<void> {
		const { id } = state.header;
		const going = this.going.get(id);
		if (!going)
			throw new Error(
				state.status === "running"
					? `Run ${id} is being run by process ${state.holder()}. Stop it there.`
					: `Run ${id} is not running.`,
			);
		going.controller.abort(new Ended("stopped", "It was stopped."));
		await going.done;
	}

	async end(): Promise<void> {
		this.removeAllListeners();
		for (const { controller } of this.going.values())
			controller.abort(new Ended("interrupted", "Its session ended first."));
		await Promise.all(this.going.values().map(({ done }) => done));
	}
}
