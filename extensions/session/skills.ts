import { type ExtensionContext, isReadToolResult } from "@earendil-works/pi-coding-agent";
import { type AutocompleteProvider, CombinedAutocompleteProvider } from "@earendil-works/pi-tui";
import { unknownName } from "../config/names.ts";
import { findPlaces, resolvePath } from "../config/places.ts";
import { answeringTo } from "../selection/components.ts";
import type { SelectedSkill } from "../selection/toolbox.ts";
import { textOf } from "./messages.ts";
import { fail } from "./output.ts";
import { commandItems, domainWith } from "./plugin-commands.ts";
import type { Session } from "./session.ts";
import { skillMessage, skillVariables } from "./skill-text.ts";

/** Makes `/skill:name` run and complete exactly the selected skills, and tells the model what their variables are. */
export function serveSkills(session: Session): void {
	const { pi } = session;
	const variablesOf = (skill: SelectedSkill, ctx: ExtensionContext): ReturnType<typeof skillVariables> =>
		skillVariables(skill, findPlaces(ctx.cwd).repository, ctx.sessionManager.getSessionId());

	pi.on("session_start", (_event, ctx) => ctx.ui.addAutocompleteProvider((base) => completeSkills(session, base)));

	pi.on("input", ({ text, images }, ctx) => {
		const [, name, input = ""] = /^\/skill:(\S+)\s*(.*)$/s.exec(text.trimEnd()) ?? [];
		if (!name) return { action: "continue" };
		try {
			const skill = findSkill(session, name);
			session.events.emit("invoked", "skill", skill);
			const message =
				skill.origin === "pi"
					? `/skill:${skill.name} ${input}`
					: skillMessage(skill, input, variablesOf(skill, ctx));
			return { action: "transform", text: message, images };
		} catch (error) {
			fail(ctx, error);
			if (ctx.mode === "tui" && input) ctx.ui.setEditorText(text);
			return { action: "handled" };
		}
	});

	// The file's text stays as it is, because the model may go on to edit it.
	pi.on("tool_result", (event, ctx) => {
		if (!isReadToolResult(event) || event.isError || !String(event.input.path).endsWith("SKILL.md")) return;
		const path = resolvePath(ctx.cwd, String(event.input.path));
		const skill = session.loadout.skills.find((candidate) => candidate.path === path && candidate.origin !== "pi");
		if (!skill) return;
		const text = textOf(event.content);
		const variables = variablesOf(skill, ctx);
		const notes = Object.entries(variables)
			.map(([name, value]) => [`\${${name}}`, value])
			.concat([["{baseDir}", variables.CLAUDE_SKILL_DIR]])
			.flatMap(([written = "", value]) => (text.includes(written) ? [`${written} means ${value}`] : []));
		if (notes.length === 0) return;
		const note = { type: "text", text: `\n[In this skill, ${notes.join("; ")}]` } as const;
		return { content: [...event.content, note], structuredContent: event.structuredContent };
	});
}

function findSkill(session: Session, name: string): SelectedSkill {
	const { skills } = session.refreshed();
	const matches = answeringTo(name, skills);
	const [skill] = matches;
	if (skill && matches.length === 1) return skill;
	if (matches.length > 1) {
		throw new Error(`Several skills are called "${name}": ${matches.map((m) => `/skill:${m.name}`).join(", ")}.`);
	}
	const { sources } = session;
	const domain = domainWith(session, (toolbox) => answeringTo(name, toolbox.skills).length > 0);
	if (domain) {
		throw new Error(`Skill "${name}" is not selected. The domain "${domain}" has it: /domains +${domain}`);
	}
	if (sources?.host.skills.some((shared) => shared.name === name)) {
		throw new Error(`Skill "${name}" is not selected, and no domain has it. Add it to a domain's sharedSkills.`);
	}
	const names = skills.map((other) => other.name);
	throw new Error(unknownName("skill", name, names));
}

/** Pi's list of commands is fixed until a reload, so its skills are exchanged here, and plugins' commands added. */
function completeSkills(session: Session, base: AutocompleteProvider): AutocompleteProvider {
	return {
		triggerCharacters: base.triggerCharacters,
		applyCompletion: (...args) => base.applyCompletion(...args),
		shouldTriggerFileCompletion: (...args) => base.shouldTriggerFileCompletion?.(...args) ?? true,
		async getSuggestions(lines, line, column, options) {
			const suggestions = await base.getSuggestions(lines, line, column, options);
			if (options.force || !/^\s*\/\S*$/.test(lines[line]?.slice(0, column) ?? "")) return suggestions;
			const others = suggestions?.items.filter(({ value }) => !value.startsWith("skill:")) ?? [];
			const skills = session.pi.getSettings().enableSkillCommands === false ? [] : session.refreshed().skills;
			const commands = [
				...others,
				...commandItems(
					session.loadout,
					others.map(({ value }) => value),
				),
				...skills.map(({ name, description }) => ({ name: `skill:${name}`, description })),
			];
			return new CombinedAutocompleteProvider(commands, "").getSuggestions(lines, line, column, options);
		},
	};
}
