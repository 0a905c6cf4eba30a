import type { Anchor } from "./anchor.ts";
import type { ChildSpec } from "./create.ts";

/** Where unattended work runs, and what its children start from. */
export interface Stage extends Pick<ChildSpec, "sources" | "choice" | "home" | "attended" | "detached"> {
	anchor: Anchor;
	/** As `provider/id`. Without it, the session's. */
	model?: string;
}
