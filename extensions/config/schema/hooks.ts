import { z } from "zod";
import { named, text } from "./parts.ts";

const options = z.strictObject({
	matcher: z.string().optional().describe("Tool names such as Edit|Write, or a regex."),
	if: text.optional().describe("One rule, such as Bash(git *)."),
	timeout: z.number().positive().optional().describe("Seconds. The default is 10."),
	order: z.number().optional().describe("Lower runs first. The default is 0."),
	async: z.boolean().optional(),
	skipInSubagent: z.boolean().optional(),
});

const row = z.strictObject({
	event: text.describe("An event of Claude Code's, such as PreToolUse."),
	pi: z.union([options.extend({ command: text }), options.extend({ module: text })]),
});

const group = z.strictObject({ core: z.boolean().optional().describe("Runs in every mode."), hooks: z.array(row) });

export const hooksSchema = z.strictObject({ groups: named(group.nullable()).nullable() }).partial();

export type HookRow = z.infer<typeof row>;
