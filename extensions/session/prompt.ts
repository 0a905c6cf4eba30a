import type { Loadout } from "../selection/loadout.ts";
import { ARTIFACTS_TEXT, listSkills, sectionText } from "../selection/prompt.ts";
import type { Session } from "./session.ts";

/** The system prompt sections that follow from a loadout. Pi leaves out an empty one. */
function promptSections({ skills, profile, workspace }: Loadout): Record<string, string> {
	return {
		artifacts: ARTIFACTS_TEXT,
		skills: listSkills(skills).text,
		persona: sectionText("persona", profile?.text),
		workspace: sectionText("workspace", workspace?.instructions),
	};
}

export function withoutPiSkills(prompt: string): string {
	return prompt.replace(/\n\n<skills>\nThe following skills.*?\n<\/skills>/s, "");
}

/** Like Pi, Po lists skills only to a model that can read their files. */
export function canReadSkills(tools: string[]): boolean {
	return tools.includes("read") || tools.includes("bash");
}

/** Edits sections rather than replacing the prompt, so that Pi sends a change as an addition and keeps the cache. */
export function scopePrompt(session: Session): void {
	session.pi.on("before_agent_start", async ({ systemPromptOptions: options }, ctx) => {
		// First, because Pi sends the request even if this handler throws.
		options.skills = [];
		await session.settled();
		const loadout = session.refreshed();
		const listed = canReadSkills(session.pi.getActiveTools()) ? loadout.skills : [];
		const sections = {
			...promptSections({ ...loadout, skills: listed }),
			...session.minorModes.sections(),
			...session.features.sections(session),
			...(session.child && { role: sectionText("role", session.child.instructions) }),
		};
		Object.assign(options.sections, sections);
		// An earlier extension has replaced the prompt, usually with Pi's plus a line, so sections no longer count.
		if (options.forceSystemPrompt !== undefined) {
			const blocks = Object.entries(sections).flatMap(([name, text]) =>
				text ? `<${name}>\n${text}\n</${name}>` : [],
			);
			options.forceSystemPrompt = [withoutPiSkills(options.forceSystemPrompt), ...blocks].join("\n\n");
		}
		session.record(ctx);
	});
}
