#!/usr/bin/env node
import { launchPi } from "./launch-pi.js";

/** The `/po` commands that make sense without a session. */
const PO_COMMANDS = ["doctor", "init", "plugins", "status", "sync", "usage"];
/** Pi's own commands, which load no extension. */
const PI_COMMANDS = ["auth", "config", "install", "list", "mcp", "remove", "uninstall", "update"];
/** Flags that are for the session and not for its command: those without a value, and those with one. */
const SWITCHES = /^(?:--approve|-a|--no-approve|-na|--offline|--no-mcp|--no-domains)$/;
const OPTIONS = /^--(?:major-mode|domains|profile|workspace|model|thinking)(?:=|$)/;

const HELP = `po: Pi with po-pack

  po [Pi's arguments]           Start Pi. Po adds --major-mode, --domains, --no-domains, --profile and --workspace.
  po --explain [--json]         Show what would load, why, and what it costs.
  po plugins [--json]           List the plugins that domains can name.
  po init [--local] [--force]   Write commented starter files, with domains for what you have.
  po sync [--check]             Install and update what every layer and domain needs.
  po doctor [--mcp]             Check the set-up. --mcp starts the servers and records their cost.
  po status                     Show repository, workspace and selection.
  po usage                      Set what domains, skills and servers cost against their use.
  po workflow --help            List, run, watch and resume workflows.
  po calendar --help            Schedule events. po calendar tick runs those that are due.
  po --emit-mcp DIR             Write the selected servers to DIR/mcp.json.
`;

const args = process.argv.slice(2);
const [first = ""] = args;
/** @type {(arg: string, index: number) => boolean} */
const isFlag = (arg, index) =>
	SWITCHES.test(arg) || OPTIONS.test(arg) || (OPTIONS.test(args[index - 1] ?? "") && !args[index - 1]?.includes("="));

if (PI_COMMANDS.includes(first)) {
	await launchPi(args, { pack: false });
} else if (PO_COMMANDS.includes(first)) {
	const command = ["/po", ...args.filter((arg, index) => !isFlag(arg, index))].join(" ");
	const skills = ["doctor", "init", "usage"].includes(first) ? [] : ["--no-skills"];
	await launchPi([...args.filter(isFlag), "--no-extensions", ...skills, "--no-session", "--print", command], {
		stdin: false,
	});
} else if (first === "workflow" || first === "calendar") {
	// An event's selection and model are its own, and a run's are the session's.
	const isForPi = first === "workflow" ? isFlag : (/** @type {string} */ arg) => SWITCHES.test(arg);
	const call = {
		mcp: !args.includes("--no-mcp"),
		words: args.filter((arg, index) => index > 0 && !isForPi(arg, index)),
	};
	await launchPi(
		[...args.filter(isForPi), "--no-mcp", "--no-session", "--print", `/${first} ${JSON.stringify(call)}`],
		{ stdin: false },
	);
} else if (first === "explain") {
	await launchPi(["--explain", ...args.slice(1)], { stdin: false });
} else {
	if (first === "--help" || first === "-h") console.log(HELP);
	// Pi would take the word after --no-domains for its value.
	const end = args.includes("--") ? args.indexOf("--") : args.length;
	const safe = args.map((arg, index) => (index < end && arg === "--no-domains" ? "--no-domains=" : arg));
	await launchPi(safe, { stdin: !args.slice(0, end).some((arg) => /^--(?:explain|emit-mcp)\b/.test(arg)) });
}
