// Bundles extensions/main.ts for a fast start. See extensions/po.ts, which loads the result.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
// Not a development dependency, because an install from Git has none and runs this too.
import * as esbuild from "esbuild";

// As deep as extensions/config/pack.ts, which finds the pack's files from its own URL.
const bundle = fileURLToPath(new URL("../dist/extensions/main.cjs", import.meta.url));

const yaml = new URL(import.meta.resolve("yaml"));
const yamlLicense = readFileSync(new URL("../LICENSE", yaml), "utf8");

const { outputFiles } = await esbuild.build({
	entryPoints: [fileURLToPath(new URL("../extensions/main.ts", import.meta.url))],
	bundle: true,
	packages: "external",
	// Every start needs yaml, and loading its 70 files one by one takes longer than all of Po's.
	alias: { yaml: fileURLToPath(yaml) },
	platform: "node",
	target: "node22",
	// CommonJS keeps the libraries of a lazily imported module lazy too.
	format: "cjs",
	define: { "import.meta.url": "bundleUrl" },
	// In parentheses the function is compiled with the file, and so is in Node's compile cache.
	banner: {
		js: `/* Includes the package yaml.\n${yamlLicense}*/
const bundleUrl = require("node:url").pathToFileURL(__filename).href;
module.exports = (function (require) {
"use strict";
const module = {};`,
	},
	footer: { js: "return module.exports;\n});" },
	write: false,
});

// A running Pi must never read half a bundle.
mkdirSync(dirname(bundle), { recursive: true });
writeFileSync(`${bundle}.${process.pid}`, outputFiles[0]?.contents ?? "");
renameSync(`${bundle}.${process.pid}`, bundle);
