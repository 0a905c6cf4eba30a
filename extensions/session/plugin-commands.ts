import type { SlashCommand } from "@earendil-works/pi-tui";
import { attempt } from "../config/diagnostic.ts";
import { answeringTo } from "../selection/components.ts";
import { type SelectedCommand, selectToolbox, type Toolbox } from "../selection/toolbox.ts";
import { fail } from "./output.ts";
import type { Session } from "./session.ts";

/** Without its feature, such a command would go to the model as a prompt. */
const FEATURE_COMMANDS = new Map([
	...["plan", "goal", "team", "method", "workflow", "calendar", "voice", "author"].map(
		(name) => [name, name] as const,
	),
	...Object.entries({ edits: "file-edit", runs: "runner", tasks: "task", "voice-auto": "voice" }),
]);

/** Pi cannot unregister a command, so those of plugins are served from the input. */
export function serveCommands(session: Session): void {
	session.pi.on("input", async ({ text, images }, ctx) => {
		const [, name, input = ""] = /^\/([^\s/]+)(?:\s+(.*))?$/s.exec(text.trimEnd()) ?? [];
		// One of Pi's prompt templates keeps its name.
		if (!name || name.startsWith("skill:") || session.pi.getCommands().some((other) => other.name === name)) return;
		try {
			const command = findCommand(session, name);
			if (!command) return;
			session.events.emit("invoked", "command", command);
			const { commandMessage } = await import("./command-text.ts");
			// A leading slash would have Pi expand the text again.
			const message = (await commandMessage(session, ctx, command, input)).replace(/^(?=\/)/, " ");
			return { action: "transform", text: message, images };
		} catch (error) {
			fail(ctx, error);
			if (ctx.mode === "tui" && input) ctx.ui.setEditorText(text);
			return { action: "handled" };
		}
	});
}

/** For completion. One whose name is `taken` is offered as `plugin:name`. */
export function commandItems({ commands }: Toolbox, taken: string[]): SlashCommand[] {
	return commands.map(({ name, names, description, argumentHint }) => ({
		name: taken.includes(name) ? (names[1] ?? name) : name,
		description,
		argumentHint,
	}));
}

/** The first domain with which `has` would hold. */
export function domainWith({ sources }: Session, has: (toolbox: Toolbox) => boolean): string | undefined {
	return sources?.config.domains.byName
		.values()
		.find((domain) => attempt([], "", () => has(selectToolbox(sources, [domain]))))?.name;
}

function findCommand(session: Session, name: string): SelectedCommand | undefined {
	const matches = answeringTo(name, session.loadout.commands);
	if (matches.length === 1) return matches[0];
	if (matches.length > 1)
		throw new Error(`Several commands are called "${name}": ${matches.map((match) => `/${match.name}`).join(", ")}.`);
	const domain = domainWith(session, (toolbox) => answeringTo(name, toolbox.commands).length > 0);
	if (domain) throw new Error(`/${name} is not selected. The domain "${domain}" has it: /domains +${domain}`);
	const feature = FEATURE_COMMANDS.get(name);
	if (feature) throw new Error(`This mode lacks the feature "${feature}". /po edit modes can add it.`);
	return undefined;
}
