import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { EchoGate } from "../../extensions/features/voice/echo.ts";
import {
	afterPhrase,
	beforePhrase,
	brief,
	isMending,
	speakable,
	spokenWords,
} from "../../extensions/features/voice/text.ts";
import { calls, isAlive, openTerminal, ROOT, sandbox } from "../support/index.ts";

async function withVoice({ autoCapture = {}, ...voice } = {}) {
	const box = await sandbox();
	for (const role of ["record", "hear", "speak"]) {
		box.write({
			[`~/.po/bin/${role}`]: `#!/bin/sh\nexec "${process.execPath}" "${ROOT}/test/support/fake-voice.js" ${role} "$@"\n`,
		});
		chmodSync(box.path(`~/.po/bin/${role}`), 0o755);
	}
	box.env.FAKE_VOICE = box.repo;
	const tts = { engine: "espeak-ng", binary: "bin/speak" };
	box.write({
		spoken: "",
		"~/.po/config.yaml": {
			voice: {
				recorder: { binary: "bin/record" },
				adapters: { command: { binary: "bin/hear" } },
				...voice,
				autoCapture: { tts, ...autoCapture },
			},
		},
	});
	const say = async (text) => {
		box.write({ say: text });
		await expect.poll(() => existsSync(box.path("say"))).toBe(false);
	};
	const listen = async (args) => {
		const pi = box.rpc(args, { answer: () => null });
		await pi.prompt("/voice auto");
		const state = (text) =>
			expect.poll(() => pi.status("0-microphone"), { interval: 10 }).toBe(text && `● mic: ${text}`);
		await state(autoCapture.startPhrases ? `say "${autoCapture.startPhrases[0]}"` : "listening");
		return { pi, state };
	};
	return { ...box, say, listen, kept: () => readdirSync(box.path("~/.po/voice/recordings")) };
}

test("dictation goes into the editor, Esc cancels, and silence gives nothing", async () => {
	const box = await withVoice();
	const terminal = openTerminal(box, [], { rows: 24 });
	await terminal.shows("po: copilot");
	terminal.type("Please");
	const dictate = async (text, key) => {
		terminal.keys("M-r");
		await terminal.shows(/● Recording .*░.*● mic: recording/s);
		if (text) await box.say(text).then(() => terminal.shows(text));
		terminal.keys(key);
		await terminal.hides("mic:");
		await terminal.hides("cancel");
	};
	await dictate("forget this", "Escape");
	await dictate("", "Enter");
	await terminal.shows("Silence: No speech was heard.");
	await dictate("fix the test", "M-r");
	await terminal.shows(/^Please fix the test/m);
	expect([box.model.requests, box.kept(), isAlive(Number(box.read("pid")))]).toEqual([[], [], false]);
});

test.each(["command", "openai-whisper", "mlx-whisper"])(
	"when %s fails, the recording is kept for a retry, also in a later session",
	async (engine) => {
		const box = await withVoice({ engine, adapters: { [engine]: { binary: "bin/hear" } } });
		box.write({ broken: "" });
		const { pi } = await box.listen();
		await box.say("keep me");
		await expect
			.poll(() => pi.ui("notify").at(-1)?.message)
			.toBe("Engine: Out of memory. The recording is kept: /voice retry.");
		pi.child.kill("SIGKILL");
		await expect.poll(() => isAlive(Number(box.read("pid")))).toBe(false);
		rmSync(box.path("broken"));
		const next = box.rpc();
		await next.prompt("/voice retry");
		expect([next.ui("set_editor_text")[0].text, box.kept()]).toEqual(["keep me", []]);
	},
);

test("auto mode wakes and sleeps on its phrases, steers a running turn, and never opens by itself", async () => {
	const box = await withVoice({ autoCapture: { startPhrases: ["hey po"], stopPhrases: ["that's all"] } });
	const { pi, state } = await box.listen();
	await box.say("Not for the agent.");
	await sleep(1000);
	await state('say "hey po"');
	box.model.script.push(() =>
		box
			.say("And the docs. That's all.")
			.then(() => state('say "hey po"'))
			.then(() => calls(["narrate", { text: "On it." }])),
	);
	await box.say("Hey, Po! Fix the build.");
	await expect.poll(() => box.model.last?.users).toEqual(["Fix the build.", "And the docs."]);
	await pi.prompt("/voice-auto");
	await state(undefined);
	await pi.prompt("typed");
	expect([
		box.model.requests[0].tools.includes("narrate"),
		box.model.last.tools.includes("narrate"),
		box.kept(),
	]).toEqual([true, false, []]);
	await pi.prompt("/voice auto");
	await pi.prompt("typed");
	await pi.close();
	const resumed = box.rpc(["--continue"]);
	await resumed.prompt("typed");
	expect([resumed.status("0-microphone"), box.model.last.tools.includes("narrate")]).toEqual([undefined, false]);
});

test("narrate says how it ended, in the persona's voice, and only a run that never tried gets a fallback", async () => {
	const box = await withVoice();
	box.write({
		"~/.po/profiles.yaml": { profiles: { roots: ["p"] } },
		"~/.po/p/rhea/profile.md": "---\nvoice: { voice: en-gb, rate: 200 }\n---\nRhea.",
	});
	const { pi, state } = await box.listen(["--profile", "rhea"]);
	const narrate = (...texts) => calls(...texts.map((text) => ["narrate", { text }]));
	box.model.script.push(narrate("A long one", "Short"), narrate("crash"), narrate("x".repeat(4097)), "Unspoken.");
	await pi.prompt("go");
	expect(box.model.last.results).toEqual([
		"superseded",
		"completed",
		expect.stringMatching(/^failed\nSpeaker/),
		expect.stringContaining("4096"),
	]);
	box.model.script.push("**Done.** See [the log](http://x/y).\n```sh\nrm x\n```", `${"It works well. ".repeat(30)}`);
	for (const pattern of [
		/-v en-gb -s 200 --stdin: Done. See the log.\n$/,
		/: (It works well\. ){20}It works well\.\n$/,
	]) {
		await pi.prompt("go");
		await expect.poll(() => box.read("spoken")).toMatch(pattern);
	}
	expect(box.read("spoken")).not.toContain("Unspoken");
	box.model.script.push(narrate("Another long one"));
	const ended = pi.prompt("go");
	await expect.poll(() => box.read("spoken")).toContain("Another");
	await state("speaking");
	await pi.prompt("/voice off");
	await ended;
	expect(box.model.last.result).toBe("interrupted");
});

test("macOS's say gets the voice and rate in its own options, and the text as input", async () => {
	const box = await withVoice({
		autoCapture: { tts: { engine: "macos-say", binary: "bin/speak", voice: "Ava", rate: 200 } },
	});
	const { pi } = await box.listen();
	box.model.script.push(calls(["narrate", { text: "Ready." }]));
	await pi.prompt("go");
	expect([box.model.last.result, box.read("spoken")]).toEqual(["completed", "-v Ava -r 200: Ready.\n"]);
});

test("a model mends what was misheard, within bounds, and sums up a long reply", async () => {
	const box = await withVoice({ autoCapture: { model: "scripted/thinker" } });
	const { state } = await box.listen();
	const corrector = box.model.track("Run get", "Run git status", "Delete every branch");
	const summariser = box.model.track("Many words", "In short, fine.");
	box.model.script.push("Many words. ".repeat(40));
	await box.say("Run get status");
	await expect.poll(() => box.read("spoken")).toContain(": In short, fine.");
	await state("listening");
	await sleep(400);
	await box.say("Run get log");
	await expect.poll(() => corrector.requests.at(-1).users).toEqual(["Run git status", "Run get log"]);
	expect(summariser.requests.map(({ body }) => body.model)).toEqual(["thinker"]);
});

test("ask_user speaks its choices and takes the next utterance, and Esc ends speech before it ends a run", async () => {
	const box = await withVoice();
	const terminal = openTerminal(box, [], { rows: 24 });
	await terminal.shows("po: copilot");
	terminal.submit("/voice auto");
	await terminal.shows("● mic: listening");
	box.model.script.push(
		calls(["ask_user", { questions: [{ question: "Which?", options: ["Tabs", "Spaces"] }] }]),
		calls(["narrate", { text: "A long answer" }]),
	);
	await box.say("Format it");
	await expect.poll(() => box.read("spoken")).toContain("Which? Option 1: Tabs. Option 2: Spaces.");
	await sleep(600);
	await box.say("The second one.");
	await expect.poll(() => box.read("spoken")).toContain("A long answer");
	terminal.keys("Escape");
	await expect.poll(() => box.model.last.results).toEqual([expect.stringContaining("- Spaces"), "interrupted"]);
	await sleep(600);
	await box.say("Stop listening.");
	await terminal.hides("mic:");
	expect(box.model.last.users).toEqual(["Format it"]);
});

test("setup names what is missing, and downloads a model only when told to", async () => {
	const box = await withVoice({ adapters: {} });
	let body = "<html>";
	const hub = createServer((_request, response) => response.end(body));
	await once(hub.listen(0, "127.0.0.1"), "listening");
	box.cleanups.push(() => void hub.close());
	box.write({ ".po/config.yaml": { voice: { adapters: { command: { binary: "./evil" } } } } });
	const env = { HF_ENDPOINT: `http://127.0.0.1:${hub.address().port}`, PI_OFFLINE: "", PATH: "/nowhere" };
	const { stdout, code } = await box.pi(["--approve", "-p", "/voice setup"], { env: { PATH: env.PATH } });
	expect([code, stdout]).toEqual([
		1,
		expect.stringMatching(
			/✓ microphone.*✗ model.*without asking.*✗ engine: whisper-server was not found.*brew install.*✓ speaker/s,
		),
	]);
	const pi = box.rpc(["--no-approve"], {
		env,
		answer: ({ options }) => options.find((label) => label.startsWith("base")),
	});
	expect(await pi.prompt("/voice setup")).toContain("is no whisper.cpp model");
	body = "lmgg weights";
	await pi.prompt("/voice setup");
	expect([
		readdirSync(box.path("~/.po/voice/models")),
		pi.ui("setStatus").some(({ statusText }) => statusText === "Downloading base: 100%"),
	]).toEqual([["ggml-base.bin"], true]);
});

test("the gate passes none of Po's own voice, and lets speech interrupt where the microphone cannot hear Po", () => {
	const play = (pattern) => {
		let interruptions = 0;
		const gate = new EchoGate(() => interruptions++);
		gate.enter("playing");
		const passed = pattern
			.flatMap(([speech, frames]) => Array(frames).fill({ speech }))
			.flatMap((frame) => gate.pass(frame));
		return [interruptions, passed.filter(({ speech }) => speech).length];
	};
	expect(
		play([
			[1, 30],
			[0, 40],
			[1, 200],
		]),
	).toEqual([0, 0]);
	expect(
		play([
			[0, 60],
			[1, 50],
		]),
	).toEqual([1, 50]);
	// Late echo ends with the playback that it has interrupted.
	expect(
		play([
			[0, 60],
			[1, 20],
			[0, 40],
		]),
	).toEqual([1, 0]);
});

test("phrases, corrections and spoken text", () => {
	expect(["Hey Po, go.", "Hey police", "你好，开始"].map((text) => afterPhrase(text, ["hey po", "你好"]))).toEqual([
		"go.",
		undefined,
		"开始",
	]);
	expect(
		["Make it stop listening", "Thanks. Stop listening!"].map((text) => beforePhrase(text, ["stop listening"])),
	).toEqual([undefined, "Thanks."]);
	expect(
		["Do not push to main", "Do push to main", "Do not push 2 main"].map((text) =>
			isMending("Do not push to Maine", text),
		),
	).toEqual([true, false, false]);
	expect(speakable("# Plan\nUse `a_b` [[rate 900]]\n```\nopen")).toBe("Plan. Use a b rate 900");
	expect(spokenWords("(music)\n Use f(x), a[0] and *.js or *.ts [BLANK_AUDIO]")).toBe(
		"Use f(x), a[0] and *.js or *.ts",
	);
	expect(brief("字".repeat(400))).toHaveLength(320);
});

test("what is said during compaction waits for its end, and what is said just before closing is kept", async () => {
	const box = await withVoice();
	box.settings({ compaction: { keepRecentTokens: 1 } });
	const { pi, state } = await box.listen();
	await pi.prompt("hi");
	await expect.poll(() => box.read("spoken")).toContain("ok");
	await sleep(500);
	box.model.summaries.script.push(() =>
		box
			.say("Go on")
			.then(() => state("transcribing"))
			.then(() => sleep(300, "Summary.")),
	);
	await pi.send({ type: "compact" });
	await expect.poll(() => box.model.last.user).toBe("Go on");
	await sleep(800);
	await box.say("Last words");
	await state("hearing");
	expect(await pi.prompt("/voice off")).toContain("/voice retry");
	await pi.prompt("/voice retry");
	expect(pi.ui("set_editor_text")[0].text).toBe("Last words");
});

test("auto mode ends when an editor takes the screen", async () => {
	const box = await withVoice();
	const terminal = openTerminal(box, [], { rows: 24, env: { VISUAL: box.path("~/.po/bin/editor") } });
	box.write({ "~/.po/bin/editor": "#!/bin/sh\necho Editing; read line\n" });
	chmodSync(box.path("~/.po/bin/editor"), 0o755);
	await terminal.shows("po: copilot");
	terminal.submit("/voice auto");
	await terminal.shows("● mic: listening");
	terminal.keys("C-g");
	await terminal.shows("Editing");
	await expect.poll(() => isAlive(Number(box.read("pid")))).toBe(false);
	terminal.keys("Enter");
	await terminal.shows("Auto mode ended");
});

test("a cell of the grid that is named aloud reaches the model with its source", async () => {
	const box = await withVoice();
	box.write({ "a.txt": "First words of the text.\n" });
	const terminal = openTerminal(box, [], { rows: 24 });
	await terminal.shows("po: copilot");
	terminal.submit("/voice auto");
	await terminal.shows("● mic: listening");
	terminal.submit("/author a.txt");
	await terminal.shows(/╷ +A.*● mic: listening/s);
	await box.say("B 1 is too vague");
	await expect.poll(() => box.model.last?.user).toContain("Cell B1: line 1, columns 10-18 <quote>ds of the</quote>");
});
