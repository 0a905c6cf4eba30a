import type { Diagnostic } from "./diagnostic.ts";
import type { Layers, SourceFile } from "./files.ts";
import { matchesPattern } from "./names.ts";
import { isRecord } from "./record.ts";
import type { ConfigFile } from "./schema/config.ts";

export type Settings = Omit<ConfigFile, "selection">;

/** Keys that grant trust or name a program or device on the user's machine. */
const PERSONAL_ONLY = ["projectTrust", "editor", "voice.recorder", "voice.adapters.*.binary", "voice.adapters.command"];
const REPLACED_WHOLE = "voice.adapters.*.model";

/** Merges `config.yaml` field by field, the repository winning where it has a say. */
export function mergeSettings([personal, local]: Layers<ConfigFile>, diagnostics: Diagnostic[]): Settings {
	if (!local) return personal.data;
	if (local.data.voice?.autoCapture) {
		throw new Error(`${local.at("voice", "autoCapture")}: voice.autoCapture belongs in the personal config.yaml.`);
	}
	return overlay(personal.data, local.data, [], local, diagnostics) as Settings;
}

function overlay(
	base: unknown,
	over: unknown,
	path: string[],
	file: SourceFile<ConfigFile>,
	diagnostics: Diagnostic[],
): unknown {
	const key = path.join(".");
	if (over === null) return base;
	if (PERSONAL_ONLY.some((pattern) => matchesPattern(pattern, key))) {
		if (over !== "ask") {
			diagnostics.push({ source: file.at(...path), message: `Ignored ${key}: only the personal file sets it.` });
		}
		return base;
	}
	if (!isRecord(over) || matchesPattern(REPLACED_WHOLE, key)) return over;
	const merged = isRecord(base) ? { ...base } : {};
	for (const [name, value] of Object.entries(over)) {
		merged[name] = overlay(merged[name], value, [...path, name], file, diagnostics);
	}
	return merged;
}
