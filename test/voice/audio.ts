import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { distance } from "fastest-levenshtein";
import { toWav } from "../../extensions/features/voice/recording.ts";

/** Gives a sandbox a PulseAudio of its own. What is played into `mic` is the default source, and `speaker` the default sink. */
export async function virtualAudio(box) {
	const socket = join(box.root, "audio.socket");
	Object.assign(box.env, { PULSE_SERVER: `unix:${socket}`, XDG_RUNTIME_DIR: box.root });
	box.write({ "~/.asoundrc": "pcm.!default { type pulse }\nctl.!default { type pulse }\n" });
	const end = Date.now() + 20_000;
	const modules = [
		`native-protocol-unix socket=${socket} auth-anonymous=1`,
		...["speaker", "mic"].map((name) => `null-sink sink_name=${name} norewinds=1`),
	];
	const server = box.start(
		"pulseaudio",
		["-n", "--exit-idle-time=-1", ...modules.map((module) => `--load=module-${module}`)],
		{
			stdio: "ignore",
		},
	);
	while (!existsSync(socket) || (await box.run("pactl", ["set-default-source", "mic.monitor"])).code !== 0) {
		if (server.exitCode !== null || Date.now() > end) throw new Error("PulseAudio did not start.");
		await sleep(50);
	}
	await box.run("pactl", ["set-default-sink", "speaker"]);
	let files = 0;
	const save = (samples) => {
		const path = join(box.root, `${++files}.wav`);
		writeFileSync(path, toWav(samples));
		return path;
	};
	return {
		save,
		play: (samples) => box.run("paplay", ["--device=mic", "--latency-msec=50", save(samples)]),
		speech(text, voice = "rms") {
			const path = join(box.root, "flite.wav");
			execFileSync("flite", ["-voice", voice, "-t", text, "-o", path]);
			return readFileSync(path).subarray(44);
		},
	};
}

export const pause = (seconds) => Buffer.alloc(Math.round(seconds * 16_000) * 2);

/** Edits in words over the words that were said, whatever the case and punctuation. */
export function wordErrorRate(said, heard) {
	const ids = new Map();
	const encode = (text) =>
		(text.toLowerCase().match(/[\w']+/g) ?? [])
			.map((word) => String.fromCharCode(ids.get(word) ?? ids.set(word, ids.size).get(word)))
			.join("");
	return distance(encode(said), encode(heard)) / encode(said).length;
}
