import { z } from "zod";

// Start-up checks files against the JSON Schemas generated from these schemas, so they hold no transforms,
// defaults or refinements: only what JSON Schema can say.

export const text = z.string().min(1);
export const texts = z.array(text);
export const freeForm = z.record(z.string(), z.unknown());
export const thinking = z.enum(["off", "minimal", "low", "medium", "high", "xhigh", "max"]);

/** A mapping by names that can be typed after `--domains` and `/domains`. */
export function named<T extends z.ZodType>(value: T): z.ZodRecord<z.ZodString, T> {
	const name = z.string().regex(/^(?!none$)[^\s,+-][^\s,]*$/, {
		error: 'a name without spaces or commas that does not start with + or - and is not "none"',
	});
	return z.record(name, value);
}
