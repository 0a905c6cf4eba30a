import { createReadToolDefinition, type ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Feature } from "../../session/features.ts";
import { withoutPrefixes } from "../../session/files/hashline.ts";
import type { Session } from "../../session/session.ts";
import { readSettings } from "../../session/tools.ts";
import { type ReadTool, readNumbered } from "./read.ts";

export default function read(session: Session, { cwd }: ExtensionContext): Feature {
	const stock = createReadToolDefinition(cwd, readSettings(session.pi)) as ReadTool;
	const tool: ReadTool = {
		...stock,
		description: `${stock.description} Editable text comes as [path#TAG], then each line after its number and a tab.`,
		execute: (id, ...call) =>
			session.snapshots.isScripted(id) ? stock.execute(id, ...call) : readNumbered(session, stock, id, ...call),
		renderResult(result, ...view) {
			const content = result.content.map((part, index) =>
				index === 0 && part.type === "text" && result.details?.snapshots
					? { ...part, text: withoutPrefixes(part.text) }
					: part,
			);
			return (stock.renderResult as NonNullable<ReadTool["renderResult"]>)({ ...result, content }, ...view);
		},
	};
	return { tools: [tool] };
}
