import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, dirname, join, resolve } from "node:path";
import { ROOT } from "./sandbox.ts";

/** An npm registry on loopback that serves the checkout's installed runtime dependencies, and the packages in `published`. */
export async function startRegistry(box, published = []) {
	const locked = Object.entries(JSON.parse(readFileSync(join(ROOT, "package-lock.json"), "utf8")).packages);
	const server = createServer((request, response) => {
		const path = decodeURIComponent(request.url.slice(1));
		if (path.startsWith("tar/")) {
			const folder = resolve(ROOT, path.slice(4, -".tgz".length));
			const args = ["-cf", "-", "--exclude=node_modules", "-C", dirname(folder), basename(folder)];
			return response.end(execFileSync("tar", args, { maxBuffer: 2 ** 28 }));
		}
		const own = published.map((folder) => [folder, JSON.parse(readFileSync(join(folder, "package.json"), "utf8"))]);
		const folders = [
			...locked.filter(([folder, { dev }]) => !dev && folder.endsWith(`node_modules/${path}`)),
			...own.filter(([, { name }]) => name === path),
		];
		const versions = folders.map(([folder, { integrity: _, ...manifest }]) => [
			manifest.version,
			{ ...manifest, name: path, dist: { tarball: `${url}tar/${folder}.tgz` } },
		]);
		response.writeHead(versions.length > 0 ? 200 : 404, { "content-type": "application/json" });
		response.end(
			JSON.stringify({
				name: path,
				versions: Object.fromEntries(versions),
				"dist-tags": { latest: own.length > 0 ? versions.at(-1)?.[0] : undefined },
			}),
		);
	});
	await once(server.listen(0, "127.0.0.1"), "listening");
	const url = `http://127.0.0.1:${server.address().port}/`;
	box.cleanups.push(() => void server.close());
	return url;
}
