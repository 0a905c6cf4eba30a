import type { AgentToolResult, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Static, type TObject, type TProperties, Type } from "typebox";
import type { Session } from "../../session/session.ts";
import type { Canvas } from "./canvas.ts";
import type { Screen } from "./screen.ts";

export interface Call {
	session: Session;
	ctx: ExtensionContext;
	canvas: Canvas;
	screen: Screen;
	signal: AbortSignal | undefined;
}

export type Answer = Record<string, unknown> & {
	image?: Extract<AgentToolResult<unknown>["content"][number], { type: "image" }>;
};

export interface Capability {
	name: string;
	description: string;
	inputSchema: TObject;
	/** Why the canvas does not have it now, if it does not. */
	obstacle(call: Call): string | false;
	run(call: Call, input: never): Answer | Promise<Answer>;
}

export function capability<Fields extends TProperties>(
	name: string,
	description: string,
	fields: Fields,
	obstacles: Capability["obstacle"][],
	run: (call: Call, input: Static<TObject<Fields>>) => Answer | Promise<Answer>,
): Capability {
	const inputSchema = Type.Object(fields, { additionalProperties: false });
	return {
		name,
		description,
		inputSchema,
		obstacle: (call) => obstacles.map((check) => check(call)).find(Boolean) ?? false,
		run,
	};
}

export const needsText: Capability["obstacle"] = ({ canvas }) =>
	canvas.document.kind !== "text" && "This canvas is an image.";
export const needsImage: Capability["obstacle"] = ({ canvas }) =>
	canvas.document.kind !== "image" && "This canvas is text.";
export const writes: Capability["obstacle"] = ({ session }) =>
	session.minorModes.isOn("plan") && "Plan mode allows no writes.";
export const boxSchema = Type.Object(
	{ x: Type.Integer(), y: Type.Integer(), width: Type.Integer(), height: Type.Integer() },
	{ description: "Pixels, from the top left" },
);
