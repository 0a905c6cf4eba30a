// Stand-ins for a recorder, an engine and a speaker, which talk through files in the folder FAKE_VOICE.
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const [role, ...args] = process.argv.slice(2);
const file = (name) => join(process.env.FAKE_VOICE, name);

if (role === "record") {
	writeFileSync(file("pid"), String(process.pid));
	// Speech is a loud hum whose samples spell its text.
	const frame = (text) =>
		Buffer.from(
			Int16Array.from({ length: 512 }, (_, index) => (text ? 8000 + (text.charCodeAt(index) || 0) : 1)).buffer,
		);
	for (; ; await sleep(8)) {
		const text = existsSync(file("say")) && readFileSync(file("say"), "utf8");
		if (text) rmSync(file("say"));
		process.stdout.write(Buffer.concat(Array(text ? 12 : 1).fill(frame(text))));
	}
} else if (role === "hear") {
	if (existsSync(file("broken"))) process.exit(console.error("Out of memory") ?? 1);
	const samples = new Int16Array(Uint8Array.from(readFileSync(args[0]).subarray(44)).buffer);
	const start = samples.findIndex((sample) => sample > 8000);
	const text =
		start < 0
			? "[BLANK_AUDIO]"
			: String.fromCharCode(...samples.slice(start, samples.indexOf(8000, start)).map((sample) => sample - 8000));
	if (args.some((arg) => /^--output.format=txt$/.test(arg))) writeFileSync(args[0].replace(/wav$/, "txt"), text);
	else console.log(text);
} else {
	const text = readFileSync(0, "utf8").trim();
	appendFileSync(file("spoken"), `${args.join(" ")}: ${text}\n`);
	await sleep(text.includes("long") ? 60_000 : 50);
	process.exit(Number(text.includes("crash")));
}
