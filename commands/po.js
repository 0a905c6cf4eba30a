#!/usr/bin/env node
import { launchPi } from "./launch-pi.js";

/** The `/po` commands that make sense without a session. */
const PO_COMMANDS = ["init", "plugins"];
/** Pi's own commands, which load no extension. */
const PI_COMMANDS = ["auth", "config", "install", "list", "mcp", "remove", "uninstall", "update"];
const TRUST_FLAGS = ["--approve", "-a", "--no-approve", "-na"];

const HELP = `po: Pi with po-pack

  po [Pi's arguments]           Start Pi. Po adds --major-mode, --domains, --no-domains and --profile.
  po --explain [--json]         Show what would load, why, and what it costs.
  po plugins [--json]           List the plugins that domains can name.
  po init [--local] [--force]   Write commented starter files.
`;

const args = process.argv.slice(2);
const [first = ""] = args;

if (PI_COMMANDS.includes(first)) {
	await launchPi(args, { pack: false });
} else if (PO_COMMANDS.includes(first)) {
	const trust = args.filter((arg) => TRUST_FLAGS.includes(arg));
	const command = ["/po", ...args.filter((arg) => !trust.includes(arg))].join(" ");
	await launchPi(["--no-extensions", "--no-skills", "--no-session", ...trust, "--print", command], { stdin: false });
} else if (first === "explain") {
	await launchPi(["--explain", ...args.slice(1)], { stdin: false });
} else {
	if (first === "--help" || first === "-h") console.log(HELP);
	// Pi would take the word after --no-domains for its value.
	const end = args.includes("--") ? args.indexOf("--") : args.length;
	const safe = args.map((arg, index) => (index < end && arg === "--no-domains" ? "--no-domains=" : arg));
	await launchPi(safe, { stdin: !args.slice(0, end).includes("--explain") });
}
