import { skill } from "../support/sandbox.ts";
import { interleaved, median, row, timed, tokens } from "./measure.ts";

const DESCRIPTION =
	"Reviews a change for faults in error handling, concurrency and input checks, and reports each with its file, " +
	"line and a way to reproduce it. Use when asked to review a pull request, a patch or uncommitted work.";

/** `count` plugins with 20 skills to every 7, and two domains of five plugins each. */
function writeCatalog(box, count, asMarketplace) {
	const ids = Array.from({ length: count }, (_, index) => `team-kit-${index}`);
	for (const id of ids) box.write({ [`~/.po/all/${id}/.claude-plugin/plugin.json`]: { name: id } });
	for (let index = 0; index < (count * 20) / 7; index++) {
		const name = `review-${index}`;
		box.write({
			[`~/.po/all/${ids[index % count]}/skills/${name}/SKILL.md`]: skill(name, DESCRIPTION, "Step.\n".repeat(400)),
		});
	}
	if (asMarketplace) {
		const plugins = ids.map((name) => ({ name, source: `./${name}`, description: DESCRIPTION }));
		box.write({ "~/.po/all/.claude-plugin/marketplace.json": { name: "team", plugins } });
	}
	const domains = { default: { plugins: ids.slice(-5) }, other: { plugins: ids.slice(0, 5) } };
	box.write({ "~/.po/domains.yaml": { plugins: { roots: ["all"] }, domains } });
	return ids.slice(-5);
}

export default async function* (sandbox) {
	const stock = await sandbox({ packages: [] });
	for (const [count, asMarketplace] of [
		[700, false],
		[700, true],
		[7000, true],
	]) {
		const box = await sandbox();
		const selected = writeCatalog(box, count, asMarketplace);
		const size = `${count} plugins in a ${asMarketplace ? "marketplace" : "folder"}`;
		const starts = await interleaved(15, {
			stock: () => timed(() => stock.request()),
			po: () => timed(() => box.request()),
		});
		const start = median(starts.stock);
		const limit = (share) => (count === 700 ? start * share : undefined);
		yield row(`Start-up, ${size}`, "ms", { stock: start, po: median(starts.po), limit: limit(1.3) });

		const pi = box.rpc();
		await pi.prompt("hi");
		const { po } = await interleaved(21, {
			po: (round) => timed(() => pi.prompt(round % 2 ? "/domains default" : "/domains other")),
		});
		yield row(`\`/domains\`, ${size}`, "ms", { po: median(po), limit: limit(0.1) });

		if (asMarketplace) {
			const commands = await interleaved(5, {
				"`/po explain`": () => timed(() => pi.prompt("/po explain")),
				"`po --explain`": () => timed(() => box.po(["--explain"])),
				"`po plugins`": () => timed(() => box.po(["plugins"])),
			});
			for (const [name, samples] of Object.entries(commands))
				yield row(`${name}, ${size}`, "ms", { po: median(samples) });
		} else {
			const ours = await box.request();
			const theirs = await stock.request(selected.flatMap((id) => ["--skill", box.path(`~/.po/all/${id}/skills`)]));
			const content = ours.skills.reduce((sum, name) => sum + tokens(name) + tokens(DESCRIPTION), 0);
			const overhead = ({ system }) =>
				(tokens(/<skills>.*<\/skills>/s.exec(system)[0]) - content) / ours.skills.length;
			const figures = { stock: overhead(theirs), po: overhead(ours), limit: overhead(theirs) / 2 };
			yield row("Overhead per listed skill", "tokens", figures);
		}
		await pi.close();
	}
}
