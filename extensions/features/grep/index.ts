import { createGrepToolDefinition, type ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import type { Feature } from "../../session/features.ts";
import type { Session } from "../../session/session.ts";
import type { GrepTool } from "./grep.ts";

export default function grep(session: Session, { cwd }: ExtensionContext): Feature {
	const tool: GrepTool = {
		...createGrepToolDefinition(cwd),
		description:
			"Search file contents, respecting .gitignore. Matches come in read's [path#TAG] form, so you can edit them without a read.",
		promptSnippet: "Search file contents",
		parameters: Type.Object({
			pattern: Type.String({ description: "Regex, or plain text if literal" }),
			path: Type.Optional(Type.String({ description: "Folder or file (default .)" })),
			glob: Type.Optional(Type.String({ description: "File filter, e.g. '*.ts' or 'src/**/*.ts'" })),
			ignoreCase: Type.Optional(Type.Boolean()),
			literal: Type.Optional(Type.Boolean()),
			context: Type.Optional(Type.Number({ description: "Lines around each match" })),
			limit: Type.Optional(Type.Number({ description: "Most matches (default 100)" })),
		}),
		execute: async (...call) => (await import("./grep.ts")).runGrep(session, ...call),
	};
	return { tools: [tool], check: async () => (await import("../../../native/ripgrep.ts")).checkRipgrep() };
}
