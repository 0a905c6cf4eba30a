import { basename, join } from "node:path";
import { parse } from "unbash";
import { readJson } from "../../../catalog/disk.ts";
import { attempt } from "../../../config/diagnostic.ts";
import { isRecord } from "../../../config/record.ts";
import { FILTERS, type Filter } from "./rules.ts";

/** Words that only start the next program. */
const LAUNCHER =
	/^(?:(?:npx|bunx)(?: (?:-y|--yes|--no-install))*|(?:npm|pnpm|yarn) exec(?: --)?|(?:uv|poetry) run|python[\d.]* -m) /;
const SCRIPT = /^(?:npm|pnpm|yarn)(?: (?:-s|--silent))? (?:(test|t)|run(?:-script)?(?: (?:-s|--silent))? (\S+))(?: |$)/;

/** The filter for a command that is one known program and no more. A package script counts as its own command. */
export function recognise(command: string, cwd: string, followScript = true): Filter | undefined {
	const words = simpleCommand(command);
	if (!words) return undefined;
	const line = [basename(words[0] ?? ""), ...words.slice(1)].join(" ");
	const [isScript, test, name = "test"] = SCRIPT.exec(line) ?? [];
	if (isScript && followScript) {
		const scripts = attempt([], cwd, () => readJson(join(cwd, "package.json")).scripts);
		const script = isRecord(scripts) ? scripts[test ? "test" : name] : undefined;
		return typeof script === "string" ? recognise(script, cwd, false) : undefined;
	}
	const program = line.replace(LAUNCHER, "").replace(LAUNCHER, "");
	return FILTERS.find((filter) => filter.command.test(`${program} `));
}

/** The words of a lone command whose output comes straight to Po. */
function simpleCommand(source: string): string[] | undefined {
	const { commands, errors } = parse(source);
	const [statement] = commands;
	if (errors?.length || commands.length > 1 || !statement || statement.background) return undefined;
	const { command } = statement;
	if (command.type !== "Command" || !command.name) return undefined;
	if (command.redirects.some(({ pos, end }) => source.slice(pos, end) !== "2>&1")) return undefined;
	return [command.name, ...command.args].map((word) => (word.type === "Word" ? word.value : word.text));
}
