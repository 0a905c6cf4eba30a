import { z } from "zod";
import { configSchema } from "./config.ts";
import { domainsSchema } from "./domains.ts";
import { hooksSchema } from "./hooks.ts";
import { modesSchema } from "./modes.ts";
import { profilesSchema } from "./profiles.ts";
import { workflowSchema } from "./workflow.ts";
import { workspacesSchema } from "./workspaces.ts";

export const schemas = {
	config: configSchema,
	modes: modesSchema,
	domains: domainsSchema,
	profiles: profilesSchema,
	hooks: hooksSchema,
	workspaces: workspacesSchema,
	workflow: workflowSchema,
};

export type FileData = { [Name in keyof typeof schemas]: z.infer<(typeof schemas)[Name]> };

/** The text of a file in `schemas/`. Draft 7 is what YAML language servers read. */
export function jsonSchema(schema: z.ZodType): string {
	return `${JSON.stringify(z.toJSONSchema(schema, { target: "draft-7" }), null, "\t")}\n`;
}
