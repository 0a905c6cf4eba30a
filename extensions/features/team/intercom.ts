import { unknownName } from "../../config/names.ts";
import type { End, Line } from "../../session/children/line.ts";
import { oneLine } from "../../session/figures.ts";
import { required } from "../../session/parameters.ts";
import type { IntercomInput } from "./schemas.ts";
import type { Team } from "./team.ts";

/** Someone to talk to, and this session's end of the line to them. */
interface Member {
	name: string;
	about: string;
	line: Line;
	own: End;
}

export function talk(team: Team, upward: Line | undefined, { action, to, requestId, message }: IntercomInput): string {
	const members: Member[] = [
		...(upward ? [{ name: "parent", about: "The agent that started you", line: upward, own: "child" as const }] : []),
		...team
			.list()
			.filter(({ isLive }) => isLive)
			.map(({ id, line, record }) => ({
				name: id,
				about: oneLine(record.request.task),
				line,
				own: "parent" as const,
			})),
	];
	const questions = members.flatMap((member) =>
		[...member.line.open[member.own]].map(([id, text]) => ({ ...member, id, text })),
	);
	if (action === "members")
		return members.map(({ name, about }) => `${name}  ${about}`).join("\n") || "Nobody is there.";
	if (action === "pending")
		return (
			questions.map(({ id, name, text }) => `${id} from ${name}: ${text}`).join("\n") ||
			"No question awaits your reply."
		);

	const text = required(message, "message", action);
	if (action === "reply") {
		const question = requestId ? questions.find(({ id }) => id === requestId) : only(questions);
		if (!question)
			throw new Error(
				unknownName(
					"open question",
					requestId ?? "",
					questions.map(({ id }) => id),
				),
			);
		question.line.reply(question.own, question.id, text);
		return "Replied.";
	}
	const member = to ? members.find(({ name }) => name === to.trim().toLowerCase()) : only(members);
	if (!member)
		throw new Error(
			unknownName(
				"member",
				to ?? "",
				members.map(({ name }) => name),
			),
		);
	const other = member.own === "parent" ? "child" : "parent";
	if (action === "ask")
		return `Asked as ${member.line.ask(other, text)}. The reply comes as a message. To wait for it, end your turn.`;
	member.line.post(other, { kind: "message", text });
	return "Sent.";
}

function only<T>(items: T[]): T | undefined {
	return items.length === 1 ? items[0] : undefined;
}
