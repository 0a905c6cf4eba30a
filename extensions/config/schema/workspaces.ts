import { z } from "zod";
import { freeForm, text } from "./parts.ts";

const workspace = z.strictObject({
	name: z.string().regex(/^(?!.*\.\.)\s*[\p{L}\p{N}][\p{L}\p{M}\p{N} ._-]{0,79}\s*$/u, {
		error: "up to 80 letters, numbers, spaces, dots, dashes and underscores, starting with a letter or number",
	}),
	path: text.optional().describe("The repository's root, which is the default."),
	alias: text.optional(),
	instructions: z.string().optional().describe("Added to the system prompt."),
	metadata: freeForm.optional().describe("For other extensions."),
});

export const workspacesSchema = z.strictObject({ workspaces: z.array(workspace) });

export type WorkspacesFile = z.infer<typeof workspacesSchema>;
