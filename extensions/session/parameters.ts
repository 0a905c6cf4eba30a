import { Type } from "typebox";
import { isRecord } from "../config/record.ts";

export const optional = Type.Optional;
export const text = optional(Type.String());
export const texts = optional(Type.Array(Type.String()));

/** Drops the nulls and empty strings that a model gives when it must fill every field. */
export function withoutBlanks<T>(value: unknown): T {
	if (Array.isArray(value)) return value.map(withoutBlanks) as T;
	if (!isRecord(value)) return value as T;
	const entries = Object.entries(value).filter(([, item]) => item !== null && item !== undefined && item !== "");
	return Object.fromEntries(entries.map(([key, item]) => [key, withoutBlanks(item)])) as T;
}

export function required<T>(value: T | undefined, name: string, action: string): T {
	if (value === undefined || (Array.isArray(value) && value.length === 0))
		throw new Error(`The action ${action} needs ${name}.`);
	return value;
}
