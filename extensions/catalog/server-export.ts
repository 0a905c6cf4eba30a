import { existsSync } from "node:fs";
import type { McpServerConfig } from "@earendil-works/pi-coding-agent";
import { expandHome } from "../config/places.ts";
import { expandPiValue, translateServer } from "./server-config.ts";
import type { Server } from "./servers.ts";

const SECRET_NAME =
	/(?:authorization|cookie|credentials?|key|pass(?:phrase|wd|word)?|secret|token|(?:^|[_-])(?:auth|pat|pwd))$/i;

/**
 * A server as Claude Code reads it. Variables stay references. A secret that is written out, or that a command gives,
 * becomes a reference too, and the new variable joins `invented` with what it stands for.
 */
export function exportServer(
	name: string,
	server: Server,
	repository: string,
	invented: Map<string, string>,
): Record<string, unknown> {
	const { config } = translateServer(server, repository, undefined);
	const invent = (key: string, value: string): string => {
		const stem = `${name}_${key}`.replace(/[\W_]+/g, "_").toUpperCase();
		let variable = stem;
		for (let count = 2; (invented.get(variable) ?? value) !== value; count++) variable = `${stem}_${count}`;
		invented.set(variable, value);
		return `\${${variable}}`;
	};
	const conceal = (key: string, value: string): string =>
		SECRET_NAME.test(key) && value && !value.includes("${") && !existsSync(value) ? invent(key, value) : value;
	const inText = (text: string): string =>
		text
			.replace(/(?<=:\/\/(?:[^/:@]*:|(?<=https?:\/\/)))[^/:@]+(?=@)/, (password) => conceal("password", password))
			.replace(/(?<=^([\w-]+): *)[^/ ].*/, (value, header: string) => conceal(header, value))
			.replace(/(?<=(?:^|[?&;]) *-*([\w-]+)=)[^&;]+/g, (value, key: string) => conceal(key, value));
	const values = (map: Record<string, string> = {}): Record<string, string> =>
		Object.fromEntries(
			Object.entries(map).map(([key, value]) => [
				key,
				value.startsWith("!")
					? invent(key, value)
					: inText(
							conceal(
								key,
								expandPiValue(value, (variable) => `\${${variable}}`),
							),
						),
			]),
		);
	const timeout = config.timeout && config.timeout * 1000;
	if ("url" in config) {
		const { clientId, callbackPort } = config.oauth || {};
		const oauth = clientId || callbackPort ? { clientId, callbackPort } : undefined;
		return { type: "http", url: inText(config.url), headers: values(config.headers), oauth, timeout };
	}
	const args = (config.args ?? []).map((arg, index, all) => {
		const [, flag] = /^--([\w-]+)$/.exec(all[index - 1] ?? "") ?? [];
		return inText(flag && !arg.startsWith("-") ? conceal(flag, arg) : arg);
	});
	return { type: "stdio", ...inFolder(config, args, repository), env: values(config.env), timeout };
}

/** Claude Code has no `cwd` and no `~`. */
function inFolder(
	{ command, cwd }: Extract<McpServerConfig, { command: string }>,
	args: string[],
	repository: string,
): { command: string; args: string[] } {
	const [folder = "", program = "", ...rest] = [cwd ?? repository, command, ...args].map(expandHome);
	if (folder === repository) return { command: program, args: rest };
	return { command: "sh", args: ["-c", 'cd "$0" && exec "$@"', folder, program, ...rest] };
}
