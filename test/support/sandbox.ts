import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { stringify } from "yaml";
import { startModel } from "./model.ts";
import { rpcClient } from "./rpc.ts";

export const ROOT = resolve(import.meta.dirname, "../..");
export const PI = join(ROOT, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");
export const PO = join(ROOT, "commands/po.js");
export const FILESYSTEM_SERVER = join(ROOT, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");

export const skill = (name, description = `Does ${name}.`, body = `Body of ${name}.`) =>
	`---\nname: ${name}\ndescription: ${description}\n---\n\n${body}\n`;

export function isAlive(pid) {
	try {
		process.kill(Number(pid), 0);
		return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).includes("Z");
	} catch {
		return false;
	}
}

/** A scratch home with Po installed in Pi, a Git repository to work in, and a scripted model. */
export async function createSandbox({ packages = [ROOT], compat = {}, contextWindow = 10_000_000 } = {}) {
	const root = realpathSync(mkdtempSync(join(tmpdir(), "po-")));
	const home = join(root, "home");
	const repo = join(root, "repo");
	const model = await startModel();
	const cleanups = [];
	const env = { PATH: process.env.PATH, HOME: home, PI_OFFLINE: "1", LANG: "C.UTF-8", TMPDIR: tmpdir() };

	/** `~/x` is in the home, and any other relative path in the repository. */
	const path = (name) => (name.startsWith("~/") ? join(home, name.slice(2)) : resolve(repo, name));
	const write = (files) => {
		for (const [name, content] of Object.entries(files)) {
			const isText = typeof content === "string" || Buffer.isBuffer(content);
			const data = isText ? content : /\.ya?ml$/.test(name) ? stringify(content) : JSON.stringify(content, null, 2);
			mkdirSync(dirname(path(name)), { recursive: true });
			writeFileSync(path(name), data);
		}
	};
	const start = (command, args, options = {}) => {
		const child = spawn(command, args, { cwd: repo, ...options, env: { ...env, ...options.env } });
		const closed = once(child, "close");
		cleanups.push(() => child.kill() && closed);
		return child;
	};
	const run = async (command, args, options) => {
		const child = start(command, args, { stdio: ["ignore", "pipe", "pipe"], ...options });
		const [stdout, stderr, [code]] = await Promise.all([
			text(child.stdout),
			text(child.stderr),
			once(child, "close"),
		]);
		return { stdout, stderr, code };
	};
	const settings = (more) =>
		write({ "~/.pi/agent/settings.json": { defaultProvider: "scripted", defaultModel: "m", packages, ...more } });
	const serverLog = join(root, "servers.log");
	const starts = () =>
		existsSync(serverLog)
			? readFileSync(serverLog, "utf8")
					.trim()
					.split("\n")
					.map((line) => JSON.parse(line))
			: [];

	settings();
	const provider = { baseUrl: model.url, api: "openai-completions", apiKey: "none" };
	const models = [
		{ id: "m", compat, contextWindow, input: ["text", "image"] },
		{ id: "thinker", compat, contextWindow, reasoning: true },
	];
	write({ "~/.pi/agent/models.json": { providers: { scripted: { ...provider, models } } } });
	execFileSync("git", ["init", "-q", repo], { env });

	return {
		root,
		home,
		repo,
		env,
		model,
		cleanups,
		path,
		write,
		settings,
		start,
		run,
		read: (name, encoding = "utf8") => readFileSync(path(name), encoding),
		pi: (args, options) => run(process.execPath, [PI, ...args], options),
		po: (args, options) => run(process.execPath, [PO, ...args], options),
		rpc: (args = [], { answer, ...options } = {}) =>
			rpcClient(start(process.execPath, [PI, "--mode", "rpc", ...args], options), answer),
		async explain(args = [], options = {}) {
			const { stdout, stderr, code } = await this.po(["--explain", "--json", ...args], options);
			if (code !== 0) throw new Error(stderr);
			return JSON.parse(stdout);
		},
		/** Runs one prompt in print mode and resolves to the first request that it caused. */
		async request(args = [], options = {}, prompt = "hi") {
			const before = model.requests.length;
			const { stderr, code } = await this.pi(["-p", prompt, ...args], options);
			if (code !== 0) throw new Error(stderr);
			return { ...model.requests[before], stderr };
		},
		/** A definition of a real MCP server that logs its start. */
		server: (label, more = {}) => ({
			command: process.execPath,
			...more,
			args: [join(import.meta.dirname, "mcp-server.js"), serverLog, label, ...(more.args ?? [])],
		}),
		starts,
		running: () =>
			starts()
				.filter(({ pid }) => isAlive(pid))
				.map(({ label }) => label)
				.sort(),
		async dispose() {
			for (const cleanup of cleanups.reverse()) await cleanup();
			model.close();
			rmSync(root, { recursive: true, force: true, maxRetries: 3 });
		},
	};
}
