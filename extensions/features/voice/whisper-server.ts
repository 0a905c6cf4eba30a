import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { type AddressInfo, createServer } from "node:net";
import { availableParallelism } from "node:os";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { spawnTethered, type Tethered } from "../../../native/tether.ts";
import type { Engine } from "./engines.ts";
import { SAMPLE_RATE } from "./microphone.ts";

/** By default its threads spin as they wait for each other, and one that has to share a core holds them all up. */
const SLEEPING_THREADS = { OMP_WAIT_POLICY: "passive" };
const HOST = "127.0.0.1";
/**
 * Whisper encodes 30 seconds in 1,500 positions, however short the audio. Fewer are quicker, but it may then miss where the
 * speech ends, above all without timestamps. A result that shows signs of that is heard again with all of them.
 */
const POSITIONS = { perSecond: 50, least: 512, spare: 256, all: 1500 };

interface Segment {
	/** In seconds. */
	start: number;
	text: string;
}

/** whisper.cpp's server, which keeps the model loaded. Its paths start with a secret, so that no web page can use it. */
export function whisperServer(program: string, model: string, language: string): Engine {
	const secret = `/${randomUUID()}`;
	let running: Promise<Tethered & { port: number }> | undefined;
	const start = (): NonNullable<typeof running> => {
		if (running) return running;
		const own = freePort().then((port) => {
			const threads = Math.min(8, availableParallelism());
			const server = spawnTethered(
				program,
				[
					"-m",
					model,
					"-l",
					language,
					"-t",
					`${threads}`,
					"-sns",
					"--host",
					HOST,
					"--port",
					`${port}`,
					"--request-path",
					secret,
				],
				SLEEPING_THREADS,
			);
			server.child.stdout.resume();
			void server.ended.then(() => {
				if (running === own) running = undefined;
			});
			return { ...server, port };
		});
		running = own;
		return own;
	};
	const close = (): void => {
		void running?.then(
			({ stop }) => stop(),
			() => {},
		);
		running = undefined;
	};
	const hear = async (audio: Buffer<ArrayBuffer>, positions: number, signal: AbortSignal): Promise<Segment[]> => {
		const { port, ended, child } = await start();
		const form = new FormData();
		form.set("file", new Blob([audio]), "speech.wav");
		form.set("audio_ctx", `${positions}`);
		form.set("no_timestamps", `${positions === POSITIONS.all}`);
		// Its JSON with times costs another pass over the audio.
		form.set("response_format", "vtt");
		for (;;) {
			try {
				return parseSegments(await post(port, `${secret}/inference`, form, signal));
			} catch (error) {
				const { code } = error as NodeJS.ErrnoException;
				if (child.exitCode !== null || child.signalCode !== null)
					throw new Error(`whisper-server ended: ${await ended}`);
				// It would go on with the abandoned audio, and keep the next waiting.
				if (signal.aborted) close();
				signal.throwIfAborted();
				// It listens only once it has loaded the model.
				if (code !== "ECONNREFUSED" && code !== "ECONNRESET") throw error;
				await sleep(50);
			}
		}
	};
	return {
		description: `${program} with ${model}`,
		warm: () => void start().catch(() => {}),
		close,
		async transcribe(wav, signal) {
			const audio = readFileSync(wav);
			const seconds = audio.length / 2 / SAMPLE_RATE;
			const { perSecond, least, spare, all } = POSITIONS;
			const positions = Math.min(all, Math.max(least, Math.ceil(seconds * perSecond) + spare));
			let segments = await hear(audio, positions, signal);
			if (positions < all && runsOn(segments, seconds)) segments = await hear(audio, all, signal);
			return segments.map(({ text }) => text).join("");
		},
	};
}

function parseSegments(reply: string): Segment[] {
	if (!reply.startsWith("WEBVTT")) throw new Error(JSON.parse(reply).error);
	return Array.from(reply.matchAll(/([\d.]+) --> .*\n(.*)/g), ([, start, text = ""]) => ({
		start: Number(start),
		text,
	}));
}

/** Whether Whisper seems to have gone on after the speech ended, to repeat it or to make words up. */
function runsOn(segments: Segment[], seconds: number): boolean {
	return segments.slice(1).some(({ start, text }, before) => start > seconds - 1 || text === segments[before]?.text);
}

/** Not `fetch`, which Pi sends through the user's proxy. */
async function post(port: number, path: string, form: FormData, signal: AbortSignal): Promise<string> {
	const encoded = new Response(form);
	const body = Buffer.from(await encoded.arrayBuffer());
	const sent = request({
		host: HOST,
		port,
		path,
		method: "POST",
		agent: false,
		signal,
		headers: Object.fromEntries(encoded.headers),
	});
	const [response] = (await once(sent.end(body), "response")) as [IncomingMessage];
	return text(response);
}

async function freePort(): Promise<number> {
	const server = createServer().listen(0, HOST);
	await once(server, "listening");
	const { port } = server.address() as AddressInfo;
	await once(server.close(), "close");
	return port;
}
