import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { METHOD_PLUGIN } from "../../catalog/built-in.ts";
import { findPlaces } from "../../config/places.ts";
import { answeringTo } from "../../selection/components.ts";
import { type Loadout, resolveLoadout } from "../../selection/loadout.ts";
import type { SelectedSkill } from "../../selection/toolbox.ts";
import { textOf } from "../../session/messages.ts";
import type { Session } from "../../session/session.ts";
import { skillMessage, skillVariables } from "../../session/skill-text.ts";

const BUILT_IN_HUB = `${METHOD_PLUGIN}:method`;

/** The skill that holds the method. Throws with the reason if there is not exactly one. */
export function findHub(session: Session, { skills }: Loadout): SelectedSkill {
	const name = String(session.featureConfig("method").hub ?? BUILT_IN_HUB);
	const [hub, ...others] = answeringTo(name, skills);
	if (!hub)
		throw new Error(
			`The method's hub, the skill "${name}", is filtered out or in no selected domain. See /po explain.`,
		);
	if (others.length > 0)
		throw new Error(
			`Several skills are called "${name}". Set the method's hub to one of: ${[hub, ...others].map((skill) => skill.name).join(", ")}.`,
		);
	return hub;
}

/** The hub that the session has, or would have, with the method on. */
export function hubIfOn(session: Session): SelectedSkill {
	const { choice } = session.refreshed();
	const { sources } = session;
	if (session.error || !sources) throw session.error;
	return findHub(session, resolveLoadout({ ...sources, host: { ...sources.host, minorModes: ["method"] } }, choice));
}

/** The hub as a message, unless the model can still see it whole: in the context, or in the prompt that is on its way. */
export function missingHub(hub: SelectedSkill, ctx: ExtensionContext, prompt: string): string | undefined {
	const message = skillMessage(
		hub,
		"",
		skillVariables(hub, findPlaces(ctx.cwd).repository, ctx.sessionManager.getSessionId()),
	);
	const body = message.slice(message.indexOf("\n\n"), message.lastIndexOf("</skill>")).trim();
	const texts = ctx.sessionManager
		.buildSessionProjection()
		.messages.flatMap((item) =>
			"content" in item ? (typeof item.content === "string" ? item.content : textOf(item.content)) : [],
		);
	return [prompt, ...texts].some((text) => text.includes(body)) ? undefined : message;
}
