import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { capture } from "../../../native/capture.ts";
import { optionalText, readJson } from "../../catalog/disk.ts";
import type { GitSource, NpmSource, Remote } from "../../catalog/remote.ts";
import { errorMessage, withoutCredentials } from "../../config/diagnostic.ts";

const TIMEOUT_SECONDS = 300;

/** Puts a source's files into the new `folder`, runs none of them, and gives the commit or version. */
export function download(source: Remote["source"], folder: string): Promise<string> {
	mkdirSync(folder);
	return source.kind === "git" ? fromGit(source, folder) : fromNpm(source, folder);
}

async function fromGit({ url, revision, path }: GitSource, folder: string): Promise<string> {
	const env = {
		// Under a Git hook, these would point at the user's own repository.
		...Object.fromEntries(
			Object.entries(process.env).filter(
				([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR)$/.test(name),
			),
		),
		GIT_TERMINAL_PROMPT: "0",
		GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file",
	};
	const git = (...args: string[]): Promise<string> =>
		run("git", ["-c", "core.hooksPath=/dev/null", "-c", "core.autocrlf=false", ...args], folder, env);
	await git("init", "--quiet", "--template=");
	await git("remote", "add", "--", "origin", url);
	if (path) await git("sparse-checkout", "set", "--cone", "--", path);
	await git("fetch", "--quiet", "--depth=1", ...(path ? ["--filter=blob:none"] : []), "--", "origin", revision);
	await git("checkout", "--quiet", "--detach", "FETCH_HEAD");
	const commit = await git("rev-parse", "HEAD");
	rmSync(join(folder, ".git"), { recursive: true });
	return commit;
}

async function fromNpm({ name, version, registry }: NpmSource, folder: string): Promise<string> {
	// npm prepares a dependency from Git in spite of --ignore-scripts, so it gets no Git.
	const flags = "--ignore-scripts --git=false --legacy-peer-deps --omit=dev --no-audit --no-fund --prefer-online";
	const from = registry ? [`--registry=${registry}`] : [];
	await run(
		"npm",
		["install", `--prefix=${folder}`, ...flags.split(" "), ...from, "--", `${name}@${version}`],
		folder,
		process.env,
	);
	return optionalText(readJson(join(folder, "node_modules", name, "package.json")).version) ?? version;
}

async function run(file: string, args: string[], cwd: string, env: NodeJS.ProcessEnv): Promise<string> {
	const { code, stdout, stderr } = await capture({ file, args, cwd, env, timeoutSeconds: TIMEOUT_SECONDS }).catch(
		(error) => {
			throw new Error(`It ${errorMessage(error)}.`);
		},
	);
	if (code === 0) return stdout.trim();
	const lines = stderr.split("\n").filter((line) => line.trim() && !/^(?:warning|hint|npm warn)/i.test(line));
	throw new Error(withoutCredentials(lines.slice(0, 3).join(" ")));
}
