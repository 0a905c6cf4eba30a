import { z } from "zod";
import { freeForm, named, text, texts } from "./parts.ts";

const packages = z
	.array(
		z.union([text, z.strictObject({ name: text, optional: z.boolean().optional(), config: freeForm.optional() })]),
	)
	.nullish()
	.describe("Features of Po and Pi packages, in load order.");

const layer = z.strictObject({
	packages,
	extensions: texts.optional().describe("Extension files or folders."),
	hookGroups: texts.optional().describe("Groups of hooks.yaml."),
});
const mode = z.union([texts, z.strictObject({ description: z.string(), layers: texts }).partial()]);

export const modesSchema = z
	.strictObject({
		default: z.strictObject({ packages }).nullable().describe("What every major mode loads first."),
		layers: named(layer.nullable()).nullable().describe("Bundles of packages. `null` deletes an inherited one."),
		majorMode: named(mode.nullable()).nullable().describe("Lists of layers. `null` deletes an inherited one."),
		defaultMajorMode: text.describe("The mode that a new session starts in."),
	})
	.partial();

export type ModesFile = z.infer<typeof modesSchema>;
export type LayerEntry = z.infer<typeof layer>;
