import { packFile } from "../config/pack.ts";
import type { PluginRef } from "./plugin-ref.ts";

export const METHOD_PLUGIN = "method@po";

/** The plugins that ship with Po. */
export function builtInPlugins(): PluginRef[] {
	return [{ id: METHOD_PLUGIN, name: "method", path: packFile("plugins/method"), source: "built in" }];
}
