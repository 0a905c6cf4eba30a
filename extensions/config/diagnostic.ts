/** A problem that leaves the rest of the session working. */
export interface Diagnostic {
	/** The file, with a line where one is known. */
	source: string;
	message: string;
}

export function errorMessage(error: unknown): string {
	return error instanceof Error ? error.message : String(error);
}

/** Runs `read`, turning a failure into a diagnostic about `source`. */
export function attempt<T>(diagnostics: Diagnostic[], source: string, read: () => T): T | undefined {
	try {
		return read();
	} catch (error) {
		diagnostics.push({ source, message: errorMessage(error) });
		return undefined;
	}
}

/** A URL may hold a token. */
export function withoutCredentials(text: string): string {
	return text.replace(/(?<=\bhttps?:\/\/)[^/@\s]+@/g, "");
}
