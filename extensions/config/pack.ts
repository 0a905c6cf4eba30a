import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** A file that ships with Po. No other module uses its own URL, which the bundle does not keep. */
export function packFile(path: string): string {
	return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

/** A text for the model, from `prompts/`. */
export function readPrompt(name: string): string {
	return readFileSync(packFile(`prompts/${name}.md`), "utf8").trim();
}
