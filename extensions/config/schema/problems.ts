import type { z } from "zod";
import { nearestName, unknownName } from "../names.ts";
import type { KeyPath, YamlFile } from "../yaml-file.ts";
import { schemas } from "./index.ts";

type Issue = z.core.$ZodIssue;

interface Problem {
	path: KeyPath;
	message: string;
}

const MAX_PROBLEMS = 10;
const PROFILES_KEYS = Object.keys(schemas.profiles.shape.profiles.unwrap().unwrap().shape);
const KINDS: Record<string, string> = {
	array: "a list",
	boolean: "true or false",
	int: "a whole number",
	number: "a number",
	object: "a mapping",
	record: "a mapping",
	string: "text",
};

/** One line for each way in which `file` breaks its schema: where, what was found and what is allowed. */
export function describeProblems(name: keyof typeof schemas, file: YamlFile): string {
	const { error } = schemas[name].safeParse(file.data, { reportInput: true, error: listAllowedKeys });
	const problems = (error?.issues ?? []).flatMap((issue) => describe(issue, [])).map(blameMisspeltKey);
	return [...new Set(problems.map(({ path, message }) => `${file.at(...path)}: ${message}`))]
		.slice(0, MAX_PROBLEMS)
		.join("\n");
}

/** A finished issue no longer knows its schema, so the allowed keys travel in its message. */
function listAllowedKeys(issue: z.core.$ZodRawIssue): string | undefined {
	return issue.code === "unrecognized_keys" ? Object.keys((issue.inst as z.ZodObject).shape).join(",") : undefined;
}

/** Any other key under `profiles` declares a profile, which would hide that `root:` was meant as `roots:`. */
function blameMisspeltKey(problem: Problem): Problem {
	const [top, key] = problem.path;
	if (top !== "profiles" || typeof key !== "string" || PROFILES_KEYS.includes(key)) return problem;
	if (problem.path.length > 2 && !nearestName(key, PROFILES_KEYS)) return problem;
	return { path: [top, key], message: unknownName("key", key, PROFILES_KEYS) };
}

function describe(issue: Issue, parent: KeyPath): Problem[] {
	const path = [...parent, ...issue.path];
	const problem = (message: string): Problem[] => [{ path, message: `${path.join(".") || "The file"}: ${message}` }];
	const mismatch = (expected: string): Problem[] =>
		problem(`expected ${expected}, found ${path.includes("env") ? kindOf(issue.input) : found(issue.input)}.`);
	switch (issue.code) {
		case "unrecognized_keys":
			return issue.keys.map((key) => ({
				path: [...path, key],
				message: unknownName("key", key, issue.message.split(",")),
			}));
		case "invalid_type": {
			const needsQuotes = issue.expected === "string" && ["number", "boolean"].includes(typeof issue.input);
			return mismatch(needsQuotes ? "text in quotes" : expectedKind(issue));
		}
		case "invalid_value":
			return problem(unknownName("value", String(issue.input), issue.values.map(String)));
		case "invalid_key":
			return mismatch(issue.issues.map(({ message }) => message).join(", "));
		case "invalid_format":
			return mismatch(issue.message);
		case "too_small":
			return mismatch(issue.origin === "string" ? "some text" : `at least ${issue.minimum}`);
		case "too_big":
			return mismatch(`at most ${issue.maximum}`);
		case "invalid_union": {
			const meant = issue.errors.find((branch) => !branch.every(isWrongKind));
			if (meant) return meant.flatMap((inner) => describe(inner, path));
			if ("options" in issue && issue.options && issue.discriminator) {
				const given = (issue.input as Record<string, unknown>)[issue.discriminator];
				return problem(unknownName("value", String(given ?? ""), issue.options.map(String)));
			}
			return mismatch([...new Set(issue.errors.flat().map(expectedKind))].join(" or "));
		}
		default:
			return problem(issue.message);
	}
}

function isWrongKind(issue: Issue): boolean {
	return issue.code === "invalid_type" && issue.path.length === 0;
}

function expectedKind(issue: Issue): string {
	return issue.code === "invalid_type" ? (KINDS[issue.expected] ?? issue.expected) : issue.message;
}

/** For a value that may be a secret. */
function kindOf(value: unknown): string {
	return typeof value === "object" || value === undefined ? found(value) : (KINDS[typeof value] ?? "something else");
}

function found(value: unknown): string {
	if (value === undefined || value === null) return "nothing";
	if (typeof value === "object") return Array.isArray(value) ? "a list" : "a mapping";
	return JSON.stringify(value).slice(0, 80);
}
