import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Config } from "../../config/config.ts";
import { errorMessage, withoutCredentials } from "../../config/diagnostic.ts";
import { counted } from "../explanation-text.ts";
import { inert, show } from "../output.ts";
import { HOW_TO_TRUST } from "../trust.ts";

/** One line of `po doctor` or `po sync`. A warning or an error says what to do. */
export interface Finding {
	level: "ok" | "warning" | "error";
	subject: string;
	text: string;
}

const MARKS = { ok: ["✓", "success"], warning: ["!", "warning"], error: ["✗", "error"] } as const;

/** Headless, an error ends Pi with a failing exit code. */
export async function showFindings(ctx: ExtensionContext, findings: Finding[]): Promise<void> {
	const lines = findings.map(({ level, subject, text }) => {
		const [mark, color] = MARKS[level];
		const line = inert(withoutCredentials(`${subject}: ${text.trim().replaceAll("\n", "\n  ")}`));
		return ctx.mode === "tui"
			? `${ctx.ui.theme.fg(color, mark)} ${ctx.ui.theme.fg("text", line)}`
			: `${mark} ${line}`;
	});
	const count = (wanted: string): number => findings.filter(({ level }) => level === wanted).length;
	await show(
		ctx,
		[...lines, "", `${counted(count("error"), "error")}, ${counted(count("warning"), "warning")}`].join("\n"),
	);
	if (count("error") > 0 && !ctx.hasUI) process.exit(1);
}

export function trustFindings({ places, trusted }: Config): Finding[] {
	if (!places.local) return [];
	if (trusted) return [{ level: "ok", subject: "trust", text: `${places.repository} is trusted.` }];
	return [
		{
			level: "warning",
			subject: "trust",
			text: `The repository is not trusted, so Po skipped its .po. ${HOW_TO_TRUST}`,
		},
	];
}

export function outcome(subject: string, check: Promise<string>): Promise<Finding> {
	return check.then(
		(text) => ({ level: "ok", subject, text }),
		(error) => ({ level: "error", subject, text: errorMessage(error) }),
	);
}
