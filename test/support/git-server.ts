import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";

/** Serves the Git repository `~/remote/org/kit` on loopback. While `stalls` is set, a client gets no answer. */
export async function startGitServer(box) {
	const folder = box.path("~/remote/org/kit");
	const git = (...args) =>
		execFileSync("git", ["-C", folder, "-c", "user.name=t", "-c", "user.email=t@localhost", ...args], {
			env: box.env,
			encoding: "utf8",
		}).trim();
	const sockets = [];
	const remote = {
		git,
		connections: 0,
		stalls: false,
		commit(files) {
			box.write(Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text])));
			git("-c", "init.defaultBranch=main", "init", "-q");
			git("config", "uploadpack.allowFilter", "true");
			git("config", "uploadpack.allowAnySHA1InWant", "true");
			git("add", "-A");
			git("commit", "-qm", "change");
			return git("rev-parse", "HEAD");
		},
		stop() {
			server.close();
			for (const socket of sockets) socket.destroy();
		},
	};
	const server = createServer((socket) => {
		remote.connections++;
		sockets.push(socket.on("error", () => {}));
		if (remote.stalls) return;
		const daemon = spawn("git", ["daemon", "--inetd", "--export-all", `--base-path=${box.path("~/remote")}`], {
			env: box.env,
		});
		socket.pipe(daemon.stdin.on("error", () => {}));
		daemon.stdout.pipe(socket);
	});
	await once(server.listen(0, "127.0.0.1"), "listening");
	box.cleanups.push(remote.stop);
	return Object.assign(remote, { url: `git://127.0.0.1:${server.address().port}/org/kit` });
}
