import { cpus } from "node:os";
import { createSandbox } from "../support/sandbox.ts";

const SUITES = [
	"startup",
	"catalog",
	"editing",
	"runner",
	"plugins",
	"sessions",
	"team",
	"automation",
	"voice",
	"author",
	"everything",
];

const wanted = process.argv.length > 2 ? process.argv.slice(2) : SUITES;
const figure = (value, unit) => {
	if (value === undefined) return "";
	return `${value.toLocaleString("en-US", { maximumFractionDigits: Math.abs(value) < 30 ? 1 : 0 })} ${unit}`;
};

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}\n`);
console.log("| Measure | Stock Pi | Peers | Po | Po, at 10x | Limit | Met |\n|---|--:|--:|--:|--:|--:|---|");
for (const suite of wanted) {
	const boxes = [];
	const sandbox = async (options) => {
		boxes.push(await createSandbox(options));
		return boxes.at(-1);
	};
	try {
		for await (const { name, unit, stock, peers, po, large, limit } of (await import(`./${suite}.ts`)).default(
			sandbox,
		)) {
			const met = limit === undefined ? "" : po <= limit ? "yes" : "NO";
			console.log(
				`| ${[name, ...[stock, peers, po, large, limit].map((value) => figure(value, unit)), met].join(" | ")} |`,
			);
		}
	} finally {
		for (const box of boxes) await box.dispose();
	}
}
