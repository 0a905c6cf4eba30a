import { z } from "zod";
import { named, text, texts } from "./parts.ts";

const patterns = z.array(text.regex(/^[^!]/, { error: "a name or a * pattern (there is no negation)" }));
const revision = { ref: text.optional(), sha: text.optional() };
const described = z.strictObject({ description: z.string().optional() });

const pluginSource = z.union([
	text.describe("A plugin folder."),
	z.discriminatedUnion("source", [
		described.extend({ source: z.literal("local"), path: text }),
		described.extend({ source: z.literal("url"), url: text, path: text.optional(), ...revision }),
		described.extend({ source: z.literal("github"), repo: text, path: text.optional(), ...revision }),
		described.extend({ source: z.literal("git-subdir"), url: text, path: text, ...revision }),
		described.extend({
			source: z.literal("npm"),
			package: text,
			version: text.optional(),
			registry: text.optional(),
		}),
	]),
]);

const pluginUse = z.strictObject({
	name: text.describe("A plugin's name, or plugin@marketplace."),
	skills: patterns.optional().describe("Names or * patterns. Absent keeps all; [] keeps none."),
	agents: patterns.optional().describe("Names or * patterns. Absent keeps all; [] keeps none."),
	commands: patterns.optional().describe("Names or * patterns. Absent keeps all; [] keeps none."),
	hooks: z.boolean().optional().describe("false leaves out this plugin's hooks."),
	mcp: z.boolean().optional().describe("false leaves out this plugin's servers."),
});

const exposure = z.enum(["direct", "deferred", "codemode", "hidden"]);

const mcp = z
	.strictObject({
		servers: patterns.describe("Names or * patterns, from this domain's plugins, .mcp.json and Pi's mcp.json."),
		proxy: patterns.describe("Names or * patterns, from the repository's mcp-config.yaml."),
		exposure: z.record(text, exposure).describe("How a server's tools reach the model, by name or * pattern."),
	})
	.partial();

const domain = z
	.strictObject({
		description: z.string().nullable(),
		plugins: z.array(z.union([text, pluginUse])).nullable(),
		sharedSkills: z
			.union([z.boolean(), patterns])
			.describe("true adds the skills that Pi finds. Patterns pick from those and from .claude/skills."),
		mcp: mcp.describe("An allowlist. Without it, the domain gives its own plugins' servers."),
	})
	.partial();

export const domainsSchema = z
	.strictObject({
		defaultDomains: texts.describe("The domains that a new session starts with."),
		plugins: z
			.strictObject({
				roots: texts.nullable().describe("Each a plugin, a folder of plugins or a marketplace."),
				entries: z.record(text, pluginSource).nullable().describe("Plugins by name. They win over roots."),
			})
			.partial()
			.nullable(),
		domains: named(domain.nullable()).nullable(),
		aliases: named(texts).nullable().describe("One name for several domains."),
	})
	.partial();

export type DomainsFile = z.infer<typeof domainsSchema>;
export type DomainEntry = z.infer<typeof domain>;
export type PluginSource = z.infer<typeof pluginSource>;
export type PluginUse = z.infer<typeof pluginUse>;
export type Exposure = z.infer<typeof exposure>;
