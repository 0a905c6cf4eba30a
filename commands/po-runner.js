#!/usr/bin/env node
import { fileURLToPath } from "node:url";
import { launchPi } from "./launch-pi.js";

const cli = fileURLToPath(new URL("../extensions/features/runner/cli.ts", import.meta.url));
const args = ["--no-extensions", "--no-session", "--offline", "--extension", cli, "--print", "--"];
await launchPi([...args, ...process.argv.slice(2)], { pack: false, stdin: false });
