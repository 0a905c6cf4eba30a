import { existsSync } from "node:fs";
import type { Static, TObject } from "typebox";
import { Check } from "typebox/value";
import { errorMessage } from "../../config/diagnostic.ts";
import { replaceFile } from "../../config/replace-file.ts";
import { MiB, readText } from "../../config/text-file.ts";
import { withLock } from "./lock.ts";

const MAX_BYTES = 64 * MiB;

/** A versioned JSON file that any number of processes may change. One that is damaged is never written over. */
export class JsonStore<Schema extends TObject> {
	readonly path: string;
	private readonly version: number;
	private readonly schema: Schema;
	private readonly empty: Static<Schema> | undefined;

	constructor(path: string, version: number, schema: Schema, empty?: Static<Schema>) {
		this.path = path;
		this.version = version;
		this.schema = schema;
		this.empty = empty;
	}

	read(): Static<Schema> {
		if (this.empty && !existsSync(this.path)) return structuredClone(this.empty);
		try {
			const { version, ...data } = JSON.parse(readText(this.path, MAX_BYTES));
			if (version !== this.version) throw new Error(`Its version is ${version}, and this Po reads ${this.version}.`);
			if (!Check(this.schema, data)) throw new Error("Its content has the wrong shape.");
			return data;
		} catch (error) {
			throw new Error(
				`Po cannot read ${this.path}, and has left it as it is. Mend it or move it away. ${errorMessage(error)}`,
			);
		}
	}

	/** Saves what `change` does to the data. If it throws, nothing is saved. */
	update<T>(change: (data: Static<Schema>) => T): Promise<T> {
		return withLock(`${this.path}.lock`, () => {
			const data = this.read();
			const result = change(data);
			this.write(data);
			return result;
		});
	}

	/** For a file that only one process writes. */
	write(data: Static<Schema>): void {
		const text = JSON.stringify({ version: this.version, ...data }, null, "\t");
		if (Buffer.byteLength(text) > MAX_BYTES)
			throw new Error(`${this.path} would pass its limit of ${MAX_BYTES / MiB} MiB.`);
		replaceFile(this.path, text, 0o600);
	}
}
