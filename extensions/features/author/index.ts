import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { readPrompt } from "../../config/pack.ts";
import { reportingErrors } from "../../session/commands/command.ts";
import type { Feature } from "../../session/features.ts";
import type { Session } from "../../session/session.ts";
import type { Author } from "./author.ts";
import { authorTools } from "./tools.ts";

/** Pi gives scripts no way to add a global, so it goes before one that uses it, on the same line. */
const WEBMCP =
	"globalThis.webmcp = { describe: (input = {}) => tools.webmcp__describe(input), call: (input) => tools.webmcp__call(input) }; ";

export default function author(session: Session): Feature {
	const { pi, minorModes } = session;
	let started: Promise<Author> | undefined;
	const start = (ctx: ExtensionContext): Promise<Author> => {
		started ??= import("./author.ts").then(({ Author }) => Author.start(session, ctx));
		return started;
	};
	const { direct, scripted } = authorTools(start);

	minorModes.register({
		name: "author",
		description: "Review documents and images with the user",
		isFeature: true,
		prompt: () => readPrompt("author"),
		definitions: direct,
	});
	let isScripted = false;
	session.events.on("loadout", () => {
		if (minorModes.isOn("author") === isScripted) return;
		isScripted = !isScripted;
		for (const tool of scripted) pi.registerTool(isScripted ? tool : { ...tool, exposure: "hidden" });
	});
	pi.on("tool_call", ({ toolName, input }) => {
		const script = input as { code?: unknown };
		if (isScripted && toolName === "codemode" && typeof script.code === "string" && script.code.includes("webmcp")) {
			script.code = script.code.replace(/^(?:\s*\/\/ @options:.*\n)?/, (options) => options + WEBMCP);
		}
	});
	pi.registerCommand("author", {
		description: "Review a file with the agent: a path, or on or off for its tools",
		handler: reportingErrors(async (argument, ctx) => {
			if (/^(?:on|off)$/i.test(argument))
				return (await import("../../session/commands/minor.ts")).switchMinorMode(session, ctx, [
					"author",
					argument.toLowerCase(),
				]);
			if (!session.hasFeature("author")) throw new Error('This mode lacks the feature "author".');
			await (await start(ctx)).show(ctx, argument);
		}),
	});
	return { mayPlan: [...direct, ...scripted] };
}
