import { expect, test } from "vitest";
import { translateServer } from "../../extensions/catalog/server-config.ts";

const plugin = { id: "kit", name: "kit", root: "/plugins/kit", data: "/data/kit" };
const translate = (definition, strict = false) =>
	translateServer({ name: "s", file: "f", origin: "plugin", plugin, strict, definition }, "/repo", { TOKEN: "t" });

test.each([
	[
		{ command: "x", timeout: 1500 },
		{ cwd: "/repo", timeout: 1.5 },
	],
	[
		{ command: "./bin/x", args: [8080, "${env:TOKEN}", "${workspaceFolder}"] },
		{ command: "/plugins/kit/bin/x", args: ["8080", "t", "/repo"] },
	],
	[
		{ command: "node", args: ["./s.js"], cwd: ".", tool_timeout_sec: 90 },
		{ cwd: "/plugins/kit", timeout: 90 },
	],
	[
		{ url: "https://h/${TOKEN}", bearer_token_env_var: "TOKEN" },
		{ url: "https://h/t", headers: { Authorization: "Bearer t" } },
	],
	[
		{ url: "https://h", oauth: { clientId: "c", clientSecret: "!x", scopes: ["a", "b"] } },
		{ oauth: { clientId: "c", clientSecret: "$!x", scope: "a b" } },
	],
])("%j translates", (definition, expected) => {
	expect(translate(definition).config).toMatchObject(expected);
});

test("an unset variable stays as written and is named; an empty header and a plugin's auth are dropped", () => {
	const headers = { A: "${NOPE}", B: "${NOPE:-}" };
	expect(translate({ type: "http", url: "https://h", headers, auth: { provider: "anthropic" } })).toEqual({
		config: { url: "https://h", headers: { A: "$${NOPE}" } },
		unset: ["NOPE"],
	});
});

test("Agent Plugins expands only its two variables, and starts in the plugin", () => {
	const { config } = translate(
		{ type: "stdio", command: "${PLUGIN_ROOT}", args: ["${PLUGIN_DATA}", "${TOKEN}"] },
		true,
	);
	expect(config).toMatchObject({ command: "${PLUGIN_ROOT}", args: ["/data/kit", "${TOKEN}"], cwd: "/plugins/kit" });
});

test.each([
	[{ type: "sse", url: "https://h" }, false, "no sse transport"],
	[{ url: "ftp://h" }, false, "http or https"],
	[{ command: "x", args: "y" }, false, "args must be a list"],
	[{}, false, "needs a command"],
	[{ command: "x" }, true, "requires a type"],
	[{ type: "stdio", command: "x", timeout: 1 }, true, 'no key "timeout"'],
	[{ type: "stdio", command: "x", cwd: "./.." }, true, "cwd leaves"],
	[{ type: "stdio", command: "x", env: { PLUGIN_ROOT: "/" } }, true, "env may not"],
	[{ type: "streamable-http", url: "http://example.com" }, true, "HTTPS"],
])("%j is refused", (definition, strict, message) => {
	expect(() => translate(definition, strict)).toThrow(message);
});
