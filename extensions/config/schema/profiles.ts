import { z } from "zod";
import { freeForm, text, texts } from "./parts.ts";

const variable = z.string().regex(/^[A-Za-z_][A-Za-z0-9_]*$/, { error: "a name of letters, digits and _" });

const entry = z.strictObject({
	persona: text.describe("A folder under agents/ or under one of this file's roots."),
	env: z.record(variable, z.string()).nullish().describe("Defaults. An exported value wins."),
	metadata: freeForm.optional().describe("Data for integrations. It never enters a prompt."),
});

const profiles = z
	.object({
		roots: texts.nullish().describe("Each a persona folder or a folder of them."),
		entries: z.record(text, entry).nullish(),
		defaultProfile: text.optional().describe("The profile that a new session starts with."),
	})
	.catchall(entry);

export const profilesSchema = z.strictObject({ profiles: profiles.nullish() });

export type ProfilesFile = z.infer<typeof profilesSchema>;
