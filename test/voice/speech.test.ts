import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { whisperServer } from "../../extensions/features/voice/whisper-server.ts";
import { calls, isAlive, openTerminal, sandbox } from "../support/index.ts";
import { pause, virtualAudio, wordErrorRate } from "./audio.ts";
import { piperVoice, whisperModel } from "./models.ts";

let [model, piper] = [];
beforeAll(async () => {
	[model, piper] = await Promise.all([whisperModel("tiny"), piperVoice()]);
});

async function withAudio(tts = {}) {
	const box = await sandbox();
	box.write({
		"~/.po/config.yaml": {
			voice: { language: "en", adapters: { "whisper-cpp": { model: { path: model } } }, autoCapture: { tts } },
		},
	});
	const listen = async () => {
		const pi = box.rpc();
		await pi.prompt("/voice auto");
		await expect.poll(() => pi.status("0-microphone")).toBe("● mic: listening");
		return pi;
	};
	return { ...box, ...(await virtualAudio(box)), listen };
}

test("dictated speech reaches the editor, and from there the model", async () => {
	const box = await withAudio();
	const said = ["Please open the configuration file.", "Then rename the first function."];
	const terminal = openTerminal(box, [], { rows: 24 });
	await terminal.shows("po: copilot");
	terminal.submit("/voice setup");
	await terminal.shows(/✓ microphone.*✓ engine.*✓ speaker/s);
	terminal.submit("/voice");
	await terminal.shows("● Recording");
	await Promise.all([
		box.play(Buffer.concat([box.speech(said[0]), pause(1), box.speech(said[1])])),
		terminal.shows("██████"),
	]);
	await terminal.shows(/configuration/i);
	terminal.keys("Enter");
	await terminal.hides(/escape\S* cancel/);
	terminal.keys("Enter");
	await expect.poll(() => box.model.requests.length).toBe(1);
	expect(wordErrorRate(said.join(" "), box.model.last.user), box.model.last.user).toBeLessThan(0.25);
});

test("a short piece is heard once, and words that were said twice are heard twice", async () => {
	const box = await withAudio();
	const engine = whisperServer("whisper-server", model, "en");
	onTestFinished(engine.close);
	const words = async (text, voice) => {
		const wav = box.save(Buffer.concat([pause(0.416), box.speech(text, voice), pause(0.416)]));
		return (await engine.transcribe(wav, AbortSignal.timeout(60_000))).match(/\w+/g);
	};
	for (const voice of ["rms", "slt", "awb"]) expect(await words("Yes.", voice)).toHaveLength(1);
	expect(await words("Try it again. Try it again.")).toHaveLength(6);
});

test("auto mode sends speech and no noise, and its processes end with Pi", async () => {
	const box = await withAudio();
	const pi = await box.listen();
	const sound = (wave) => Buffer.from(Int16Array.from({ length: 32_000 }, (_, index) => wave(index) * 8000).buffer);
	await box.play(
		Buffer.concat([
			sound((index) => (Math.sin(index ** 2) * 43_758) % 1),
			pause(0.5),
			sound((index) => Math.sin(index / 6)),
			pause(2),
		]),
	);
	expect(pi.ui("setStatus").filter(({ statusText }) => statusText?.includes("hearing"))).toEqual([]);
	await box.play(box.speech("Show me the last three changes."));
	await expect.poll(() => box.model.requests.length).toBe(1);
	expect(box.model.last.user).toMatch(/last (three|3) changes/i);
	const children = (await box.run("pgrep", ["-P", String(pi.child.pid)])).stdout.trim().split("\n");
	pi.child.kill("SIGKILL");
	expect(children.length).toBeGreaterThanOrEqual(2);
	await expect.poll(() => children.filter(isAlive)).toEqual([]);
});

test.each(["piper", "espeak-ng"])(
	"%s is heard from the speaker, and Po does not take it for the user",
	async (engine) => {
		const box = await withAudio({ engine, ...(engine === "piper" && { voice: piper }) });
		// The microphone hears all that the speaker plays.
		await box.run("pactl", ["set-default-source", "speaker.monitor"]);
		const pi = await box.listen();
		const recorder = box.start("parec", [
			"-d",
			"speaker.monitor",
			"--format=s16le",
			"--rate=16000",
			"--channels=1",
			"--latency-msec=50",
		]);
		const recorded = buffer(recorder.stdout);
		const text = "The tests are passing now, and the change is ready for your review.";
		box.model.script.push(calls(["narrate", { text }]));
		await pi.prompt("go");
		await sleep(300);
		recorder.kill();
		await sleep(2500);
		expect([
			box.model.last.result,
			box.model.requests.length,
			pi.ui("setStatus").some(({ statusText }) => statusText?.includes("hearing")),
		]).toEqual(["completed", 2, false]);
		await pi.close();
		const { stdout } = await box.run("whisper-cli", ["-m", model, "-t", "1", "-nt", "-f", box.save(await recorded)]);
		expect(wordErrorRate(text, stdout), stdout).toBeLessThan(engine === "piper" ? 0.25 : 0.6);
	},
);

test("with headphones, speaking interrupts the narration and is sent whole", async () => {
	const box = await withAudio();
	const pi = await box.listen();
	box.model.script.push(calls(["narrate", { text: "This goes on for a very long time. ".repeat(20) }]));
	const ended = pi.prompt("go");
	await expect.poll(() => pi.status("0-microphone")).toBe("● mic: speaking");
	await box.play(Buffer.concat([pause(2), box.speech("Please leave the database alone.")]));
	await ended;
	expect(box.model.requests[1].result).toBe("interrupted");
	await expect.poll(() => box.model.last.user).toMatch(/^Please leave the data ?base alone/i);
});
