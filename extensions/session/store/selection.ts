import { Type } from "typebox";

const nameOrNone = Type.Union([Type.String(), Type.Null()]);

/** A `Selection` in a stored file. */
export const selectionSchema = Type.Object({
	majorMode: Type.String(),
	domains: Type.Array(Type.String()),
	profile: nameOrNone,
	workspace: nameOrNone,
});
