// The microphone and the speaker, in a process of their own: the library prints to the terminal, and may crash.
//   record [DEVICE]             writes frames of one byte for how likely speech is, then 512 samples at 16 kHz
//   play RATE PROGRAM [ARG...]  plays the samples that PROGRAM writes, and prints a line when the first comes
import { spawn } from "node:child_process";
import { once } from "node:events";
import { pipeline } from "node:stream/promises";

const [action, first, program = "", ...args] = process.argv.slice(2);

/** @param {unknown} error @returns {never} */
function fail(error) {
	console.error(`\n${error instanceof Error ? error.message.split("\n", 1)[0] : error}`);
	process.exit(1);
}

try {
	const { Microphone, Speaker } = await import("decibri");
	if (action === "record") {
		const device = first && /^\d+$/.test(first) ? Number(first) : first;
		const microphone = new Microphone({ sampleRate: 16_000, framesPerBuffer: 512, vad: "silero", device });
		microphone.on("error", fail);
		microphone.on("data", (samples) => {
			if (samples.length === 1024)
				process.stdout.write(Buffer.concat([Buffer.of(microphone.vadScore * 255), samples]));
		});
	} else {
		const voice = spawn(program, args, { stdio: ["inherit", "pipe", "inherit"] });
		const ended = once(voice, "close");
		await pipeline(
			voice.stdout,
			// A pipe may cut a sample in two.
			async function* (chunks) {
				let rest;
				for await (const chunk of chunks) {
					if (!rest) console.log("playing");
					const bytes = /** @type {Buffer} */ (rest ? Buffer.concat([rest, chunk]) : chunk);
					rest = bytes.subarray(bytes.length & ~1);
					yield bytes.subarray(0, bytes.length & ~1);
				}
			},
			new Speaker({ sampleRate: Number(first) }),
		);
		process.exit((await ended)[0] ?? 1);
	}
} catch (error) {
	fail(error);
}
