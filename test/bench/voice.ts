import { setTimeout as sleep } from "node:timers/promises";
import { pause, virtualAudio, wordErrorRate } from "../voice/audio.ts";
import { whisperModel } from "../voice/models.ts";
import { median, row, timed } from "./measure.ts";

const DICTATIONS = {
	rms: [
		"The checkout page crashes when the basket is empty.",
		"I think the total is divided by the number of items.",
		"Please write a test that shows the problem first.",
		"Then fix it in the smallest way that you can find.",
		"Do not touch the payment code, because another team owns it.",
		"When the tests pass, tell me what you changed and why.",
	],
	slt: [
		"Our nightly import has become much slower since last week.",
		"Start by measuring where the time really goes.",
		"It may be the query that looks up each customer by name.",
		"If so, read all the customers once and keep them in memory.",
		"Compare the results before and after on the large sample.",
		"I would like a short report with both numbers at the end.",
	],
	awb: [
		"We need a new option for exporting the monthly report.",
		"It should write one row for each order, with the date and the price.",
		"Follow the style of the existing commands as closely as possible.",
		"An empty month should give a file with only the header.",
		"Add a paragraph about it to the manual.",
		"Ask me before you install any new library.",
	],
};

export default async function* (sandbox) {
	const model = await whisperModel("base");
	const box = await sandbox();
	const audio = await virtualAudio(box);
	box.write({
		"~/.po/config.yaml": { voice: { language: "en", adapters: { "whisper-cpp": { model: { path: model } } } } },
	});
	const pi = box.rpc([], { answer: () => null });
	const [stock, po] = [[], []];
	for (const [voice, sentences] of Object.entries(DICTATIONS)) {
		const spoken = sentences.map((text) => audio.speech(text, voice));
		const gap = pause((30 - Buffer.concat(spoken).length / 32_000) / (spoken.length - 1));
		const samples = Buffer.concat(spoken.flatMap((part) => [gap, part]).slice(1));
		const dialog = pi.next(({ method }) => method === "select");
		const ended = pi.prompt("/voice");
		const { id } = await dialog;
		await sleep(1000);
		await audio.play(samples);
		const ms = await timed(() => pi.answer(id, "Stop") ?? ended);
		po.push({ ms, text: pi.ui("set_editor_text").at(-1).text });
		let text;
		const file = audio.save(samples);
		stock.push({
			ms: await timed(
				async () => ({ stdout: text } = await box.run("whisper-cli", ["-m", model, "-l", "en", "-nt", "-f", file])),
			),
			text,
		});
	}
	const time = (results) => median(results.map(({ ms }) => ms));
	const errors = (results) =>
		100 * wordErrorRate(Object.values(DICTATIONS).flat().join(" "), results.map(({ text }) => text).join(" "));
	yield row("From the end of a 30-second dictation to its text, against `whisper-cli`", "ms", {
		peers: time(stock),
		po: time(po),
		limit: time(stock) / 2,
	});
	yield row("Word error rate of those dictations", "%", { peers: errors(stock), po: errors(po) });
}
