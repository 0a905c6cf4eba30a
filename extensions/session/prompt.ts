import type { Loadout } from "../selection/loadout.ts";
import { listSkills, personaText } from "../selection/prompt.ts";
import type { Session } from "./session.ts";

/** The system prompt sections that follow from a loadout. Pi leaves out an empty one. */
export function promptSections({ skills, profile }: Pick<Loadout, "skills" | "profile">): Record<string, string> {
	return { skills: listSkills(skills).text, persona: personaText(profile?.text ?? "") };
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
		const { skills, profile } = session.refreshed();
		const listed = canReadSkills(session.pi.getActiveTools()) ? skills : [];
		Object.assign(options.sections, promptSections({ skills: listed, profile }));
		session.record(ctx);
	});
}
