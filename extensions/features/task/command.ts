import type { Parent } from "../../session/children/anchor.ts";
import { monitor, textView } from "../../session/monitor.ts";
import { inertCode, show } from "../../session/output.ts";
import { act } from "./actions.ts";
import type { Board } from "./board.ts";
import type { TaskInput } from "./schema.ts";
import { taskDetails, taskLines } from "./view.ts";

const LIST_ROWS = 20;

export async function tasksCommand(parent: Parent, board: Board, argument: string): Promise<void> {
	const { ctx } = parent;
	const match = /^(?:(list|clear|)|(?:(get|cancel|delete)\s+)?#?(\d+))$/.exec(argument);
	if (!match) throw new Error("Use /tasks, /tasks ID, /tasks cancel ID, /tasks delete ID or /tasks clear.");
	const [, alone, verb = "get", id] = match;
	const action = (id ? verb : alone || "list") as TaskInput["action"];
	if (argument || ctx.mode !== "tui" || board.read().tasks.length === 0)
		return show(ctx, inertCode(await act(parent, board, { action, id })));
	await monitor(
		ctx,
		() => {
			const graph = board.read();
			const lines = taskLines(graph);
			return graph.tasks.map((task, row) => ({
				id: task.id,
				text: lines[row] ?? "",
				isLive: task.status !== "completed",
				view: (width) => textView(taskDetails(graph, task), width),
				actions:
					task.status === "in_progress"
						? [{ key: "s", label: "cancel", run: () => act(parent, board, { action: "cancel", id: task.id }) }]
						: [],
			}));
		},
		{ listRows: LIST_ROWS, startsAtTop: true },
	);
}
