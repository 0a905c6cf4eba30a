import { hash } from "node:crypto";
import { join } from "node:path";
import { type Static, Type } from "typebox";
import { type Places, repositoryKey } from "../../config/places.ts";
import { JsonStore } from "../../session/store/json-store.ts";
import { anchorSchema } from "../../session/viewer/place.ts";

const noteSchema = Type.Object({
	id: Type.Integer(),
	text: Type.String(),
	by: Type.Enum(["user", "agent"]),
	/** A resolved note is deleted. */
	isSent: Type.Boolean(),
	anchor: anchorSchema,
});
export type Note = Static<typeof noteSchema>;

const recordSchema = Type.Object({
	path: Type.String(),
	lastId: Type.Integer(),
	notes: Type.Array(noteSchema),
	requests: Type.Array(Type.Object({ at: Type.Number(), text: Type.String() })),
});
export type DocumentRecord = Static<typeof recordSchema>;

/** A document's notes and requests. They are not in the session, which Pi saves only once it has a reply. */
export function notesStore({ personal, repository }: Places, path: string): JsonStore<typeof recordSchema> {
	const file = join(personal, "author", repositoryKey(repository), `${hash("sha256", path).slice(0, 16)}.json`);
	return new JsonStore(file, 1, recordSchema, { path, lastId: 0, notes: [], requests: [] });
}
