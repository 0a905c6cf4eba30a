import { hash } from "node:crypto";
import { Type } from "typebox";
import { optional } from "../../session/parameters.ts";
import type { TextDocument } from "../../session/viewer/document.ts";
import { cellName, parseCell, SIDE } from "../../session/viewer/grid.ts";
import { anchorAt, describePlace, type Place, positionOf } from "../../session/viewer/place.ts";
import { type Call, type Capability, capability } from "./capability.ts";

const needsGrid: Capability["obstacle"] = ({ screen, canvas }) =>
	screen.shows(canvas)
		? !canvas.pane.showsGrid && "The grid is off. The user turns it on with #."
		: "The canvas is hidden, so it has no grid.";

const target = {
	cell: Type.String({ description: "A1 to H8" }),
	geometryToken: Type.String(),
	expectedGeneration: optional(Type.Integer()),
	expectedSourceSha256: optional(Type.String()),
};
type Target = { cell: string; geometryToken: string; expectedGeneration?: number; expectedSourceSha256?: string };

export const GRID = [
	capability(
		"author_describe_grid",
		"The grid that the user sees: columns A to H from the left, rows 1 to 8 from the top.",
		{},
		[needsGrid],
		(call) => {
			const { document, pane } = call.canvas;
			const all = Array.from({ length: SIDE * SIDE }, (_, index) =>
				pane.resolve({ column: index % SIDE, row: Math.floor(index / SIDE) }),
			).flat();
			const covers =
				document.kind === "image"
					? `${document.width}x${document.height} pixels`
					: all.length > 0
						? describePlace(document, hull(all))
						: "nothing";
			return { feedbackOnly: true, ...geometryOf(call), covers };
		},
	),
	capability(
		"author_resolve_grid_cell",
		"A cell as exact source ranges, or a pixel box.",
		target,
		[needsGrid],
		(call, input) => {
			const document = call.canvas.document as TextDocument;
			const places = placesOf(call, input);
			if (places[0] && "x" in places[0]) return { box: places[0] };
			return {
				ranges: places.flatMap((place) =>
					"start" in place
						? { ...positionOf(document, place), text: document.text.slice(place.start, place.end) }
						: [],
				),
			};
		},
	),
	capability(
		"author_add_grid_note",
		"Queue what the user said about a cell as a note. It changes and sends nothing.",
		{ ...target, instruction: Type.String({ minLength: 1 }) },
		[needsGrid],
		async (call, input) => {
			const places = placesOf(call, input);
			if (places.length === 0) throw new Error(`The cell ${cellName(parseCell(input.cell))} shows no text.`);
			return {
				id: await call.canvas.addNote(anchorAt(call.canvas.document, hull(places)), input.instruction, "agent"),
			};
		},
	),
];

function geometryOf({ canvas, screen }: Call): { geometryToken: string; generation: number; sourceSha256: string } {
	const sourceSha256 = hash("sha256", canvas.document.content);
	const { generation } = screen;
	return {
		geometryToken: `${sourceSha256.slice(0, 8)}-${hash("sha256", `${canvas.lease} ${generation}`).slice(0, 8)}`,
		generation,
		sourceSha256,
	};
}

function placesOf(call: Call, { cell, geometryToken, expectedGeneration, expectedSourceSha256 }: Target): Place[] {
	const now = geometryOf(call);
	const again = "Call author_describe_grid again.";
	if (
		!now.sourceSha256.startsWith(geometryToken.slice(0, 8)) ||
		(expectedSourceSha256 ?? now.sourceSha256) !== now.sourceSha256
	)
		throw new Error(`The source has changed since that grid. ${again}`);
	if (geometryToken !== now.geometryToken || (expectedGeneration ?? now.generation) !== now.generation)
		throw new Error(`The layout has changed since that grid. ${again}`);
	return call.canvas.pane.resolve(parseCell(cell));
}

/** The one range that holds all of them. A box is alone. */
function hull(places: Place[]): Place {
	const ranges = places.filter((place) => "start" in place);
	return ranges.length > 0
		? { start: Math.min(...ranges.map(({ start }) => start)), end: Math.max(...ranges.map(({ end }) => end)) }
		: (places[0] as Place);
}
