import { createWriteStream, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { failure, type VoiceSettings } from "./settings.ts";

/** The most accurate first. */
export const MODELS = [
	{ name: "large-v3-turbo-q5_0", megabytes: 574, note: "the most accurate, for Apple silicon or a GPU" },
	{ name: "small", megabytes: 488, note: "accurate, for four cores or more" },
	{ name: "base", megabytes: 148, note: "quick on any machine, and mishears more" },
];
const MAGIC = "lmgg";

export function modelPath({ folder }: VoiceSettings, name: string): string {
	return join(folder, "models", `ggml-${name}.bin`);
}

/** The configured file, or else the best that has been downloaded. */
export function findModelFile(settings: VoiceSettings, named: string | undefined): string {
	const path = [named ?? MODELS.map(({ name }) => modelPath(settings, name))]
		.flat()
		.find((candidate) => existsSync(candidate));
	if (!path)
		throw failure(
			"Engine",
			named ? `The model ${named} does not exist.` : "It has no model. /voice setup downloads one.",
		);
	return path;
}

export function modelUrl(name: string): string {
	return `${process.env.HF_ENDPOINT || "https://huggingface.co"}/ggerganov/whisper.cpp/resolve/main/ggml-${name}.bin`;
}

/** The file appears only once it is whole. */
export async function downloadModel(
	url: string,
	path: string,
	signal: AbortSignal,
	onProgress: (bytes: number, total: number) => void,
): Promise<void> {
	const response = await fetch(url, { signal });
	if (!response.ok || !response.body) throw new Error(`${url} answered ${response.status}.`);
	const draft = `${path}.${process.pid}.tmp`;
	let [bytes, head] = [0, ""];
	async function* counted(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
		for await (const chunk of chunks) {
			if (head.length < MAGIC.length) head += Buffer.from(chunk.subarray(0, MAGIC.length)).toString("latin1");
			bytes += chunk.length;
			onProgress(bytes, Number(response.headers.get("content-length")));
			yield chunk;
		}
		if (!head.startsWith(MAGIC)) throw new Error(`${url} is no whisper.cpp model.`);
	}
	try {
		mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
		await pipeline(counted(response.body), createWriteStream(draft), { signal });
		renameSync(draft, path);
	} finally {
		rmSync(draft, { force: true });
	}
}
