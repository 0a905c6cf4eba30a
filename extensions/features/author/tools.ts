import type { AgentToolResult, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Static, type TObject, Type } from "typebox";
import { optional, text } from "../../session/parameters.ts";
import type { AnyTool } from "../../session/tools.ts";
import type { Author } from "./author.ts";
import type { Answer } from "./capability.ts";

const describeSchema = Type.Object({ alias: text });
const useSchema = Type.Object({
	alias: text,
	catalogToken: Type.String(),
	name: Type.String(),
	arguments: optional(Type.Object({}, { additionalProperties: true })),
});
export type UseInput = Static<typeof useSchema>;

/** The mode's three tools, and the two that scripts reach as `webmcp`. */
export function authorTools(author: (ctx: ExtensionContext) => Promise<Author>): {
	direct: AnyTool[];
	scripted: AnyTool[];
} {
	const define = <Schema extends TObject>(
		name: string,
		description: string,
		parameters: Schema,
		run: (
			own: Author,
			ctx: ExtensionContext,
			input: Static<Schema>,
			signal: AbortSignal | undefined,
		) => Promise<Answer>,
	): AnyTool => ({
		name,
		label: "author",
		description,
		parameters,
		outputSchema: Type.Object({}, { additionalProperties: true }),
		executionMode: "sequential",
		async execute(_id, input, signal, _onUpdate, ctx): Promise<AgentToolResult<undefined>> {
			const answer = await run(await author(ctx), ctx, input as Static<Schema>, signal);
			const { image, ...facts } = answer;
			const structuredContent = JSON.parse(JSON.stringify(answer));
			return {
				content: [{ type: "text", text: JSON.stringify(facts) }, ...(image ? [image] : [])],
				details: undefined,
				structuredContent,
			};
		},
	});
	const open = define(
		"open_authoring_file",
		"Open a text or image file of the repository as a canvas for the user. It writes nothing.",
		Type.Object({ path: Type.String(), alias: text }),
		(own, ctx, { path, alias }) => own.open(ctx, path, alias || undefined),
	);
	const describe = define(
		"describe_author_tools",
		"List the canvases or, with alias, get one's capabilities and catalogToken.",
		describeSchema,
		(own, ctx, { alias }) => own.describe(ctx, alias || undefined),
	);
	const use = define(
		"use_author_tools",
		"Use one capability of a canvas, with the arguments of its inputSchema.",
		useSchema,
		(own, ctx, input, signal) => own.use(ctx, { ...input, alias: input.alias || undefined }, signal),
	);
	const namespace = {
		name: "webmcp",
		description: "Author canvases, as webmcp.describe(input?) and webmcp.call(input)",
	};
	return {
		direct: [open, describe, use],
		scripted: Object.entries({ describe, call: use }).map(([name, tool]) => ({
			...tool,
			name: `webmcp__${name}`,
			exposure: "codemode",
			namespace,
		})),
	};
}
