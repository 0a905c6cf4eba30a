import { onTestFinished, vi } from "vitest";
import { openCatalog } from "../../extensions/catalog/catalog.ts";
import { loadConfig } from "../../extensions/config/config.ts";
import { findPlaces } from "../../extensions/config/places.ts";
import { featureModules } from "../../extensions/features/index.ts";
import { resolveLoadout } from "../../extensions/selection/loadout.ts";
import { createSandbox, skill } from "./sandbox.ts";

export { calls } from "./model.ts";
export * from "./sandbox.ts";
export { openTerminal } from "./terminal.ts";

export const never = () => new Promise(() => {});
export const names = (items) => items.map(({ name }) => name);
export const messages = (diagnostics) => diagnostics.map(({ source, message }) => `${source}: ${message}`).join("\n");

/** A sandbox that ends with the test. `config` and `loadout` call Po's own code on it, with no Pi. */
export async function sandbox(files = {}, options = {}) {
	const box = await createSandbox(options);
	onTestFinished(() => box.dispose());
	box.write(files);
	vi.stubEnv("HOME", box.home);
	vi.stubEnv("PO_HOME", "");
	const config = (trusted = true) => loadConfig(findPlaces(box.repo), trusted);
	const loadout = async (choice = {}, { trusted = true, ...host } = {}) => {
		const loaded = await config(trusted);
		const sources = {
			config: loaded,
			catalog: openCatalog(loaded),
			host: {
				skills: [],
				servers: { items: [], diagnostics: [] },
				env: {},
				features: Object.keys(featureModules),
				...host,
			},
		};
		const chosen = Object.entries(choice).map(([axis, value]) => [axis, { value, source: "test" }]);
		return resolveLoadout(sources, { ...loaded.defaults, ...Object.fromEntries(chosen) });
	};
	return { ...box, config, loadout };
}

/** Two domains, `a` and `b`, each with a plugin of one skill and one server, and a skill and server of Pi's. */
export async function twoDomains(options) {
	const box = await sandbox({}, options);
	box.write({
		"~/.po/domains.yaml": {
			plugins: { roots: ["plugins"] },
			domains: {
				default: { sharedSkills: true, mcp: { servers: ["*"] } },
				a: { description: "The first domain.", plugins: ["alpha"] },
				b: { description: "The second domain.", plugins: ["beta"] },
			},
			aliases: { both: ["a", "b"] },
		},
		"~/.po/plugins/alpha/skills/apple/SKILL.md": skill("apple"),
		"~/.po/plugins/alpha/.mcp.json": { sa: box.server("sa") },
		"~/.po/plugins/beta/skills/berry/SKILL.md": skill("berry"),
		"~/.po/plugins/beta/.mcp.json": { sb: box.server("sb") },
		"~/.pi/agent/skills/native/SKILL.md": skill("native"),
		"~/.pi/agent/mcp.json": { mcpServers: { own: box.server("own") } },
	});
	return box;
}
export { tagOf, toolsOf } from "./tools.ts";
