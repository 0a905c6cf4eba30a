import type { CustomEntry, ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

/** A kind of state that lives in the session file, and so follows resume, fork and `/tree`. */
export class EntryKind<T extends object> {
	readonly type: string;
	private readonly version: number;

	constructor(type: string, version: number) {
		this.type = type;
		this.version = version;
	}

	append(pi: ExtensionAPI, data: T): void {
		pi.appendEntry(this.type, { version: this.version, ...data });
	}

	/** The newest value on the active branch. */
	latest({ sessionManager }: ExtensionContext): T | undefined {
		const entry = sessionManager
			.getBranch()
			.findLast((candidate) => candidate.type === "custom" && candidate.customType === this.type);
		return entry && this.read(entry as CustomEntry);
	}

	/** Every value in the session, on any branch, the oldest first. */
	all({ sessionManager }: ExtensionContext): T[] {
		return sessionManager
			.getEntries()
			.flatMap((entry) => (entry.type === "custom" && entry.customType === this.type ? [this.read(entry)] : []));
	}

	read(entry: CustomEntry): T {
		const { version, ...data } = (entry.data ?? {}) as { version?: unknown };
		if (version === this.version) return data as T;
		throw new Error(`This session has a ${this.type} entry of version ${version}, not ${this.version}. Update Po.`);
	}
}
