import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt } from "../../config/diagnostic.ts";
import { isAlive, thisOwner } from "./owner.ts";

const MAX_WAIT_MS = 30_000;

// A lock is a folder that holds one file, named after its owner. Libraries break a lock by its age, which takes it from
// a suspended owner and lets two processes break the same one. Here only a dead owner's own file is ever removed.

/** Takes the lock and returns what releases it, or nothing if a live process has it. */
export function tryLock(path: string): (() => void) | undefined {
	if (holderOf(path)) return undefined;
	const name = `${thisOwner()}_${randomUUID()}`;
	const draft = `${path}.${name}`;
	try {
		mkdirSync(draft, { recursive: true, mode: 0o700 });
		writeFileSync(join(draft, name), "");
		// This replaces an empty folder, and no other.
		renameSync(draft, path);
	} catch (error) {
		rmSync(draft, { recursive: true, force: true });
		if (["ENOTEMPTY", "EEXIST"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
		throw error;
	}
	return () => {
		rmSync(join(path, name), { force: true });
		attempt([], path, () => rmdirSync(path));
	};
}

/** The ID of the live process that has the lock. */
export function holderOf(path: string): number | undefined {
	for (const name of attempt([], path, () => readdirSync(path)) ?? []) {
		if (isAlive(name.split("_", 1)[0] ?? "")) return Number.parseInt(name, 10);
		attempt([], path, () => rmSync(join(path, name)));
	}
	return undefined;
}

export async function withLock<T>(path: string, work: () => T | Promise<T>): Promise<T> {
	for (const end = Date.now() + MAX_WAIT_MS; Date.now() < end; await sleep(1 + Math.random() * 10)) {
		const release = tryLock(path);
		if (!release) continue;
		try {
			return await work();
		} finally {
			release();
		}
	}
	throw new Error(`Process ${holderOf(path)} has not let go of ${path} in ${MAX_WAIT_MS / 1000} seconds.`);
}
