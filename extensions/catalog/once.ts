/** Defers `make` to the first call and keeps its result. */
export function once<T>(make: () => T): () => T {
	let made: { value: T } | undefined;
	return () => {
		made ??= { value: make() };
		return made.value;
	};
}

/** Like `once`, with a result for each key. */
export function oncePer<Input, T>(keyOf: (input: Input) => string, make: (input: Input) => T): (input: Input) => T {
	const made = new Map<string, T>();
	return (input) => {
		const key = keyOf(input);
		if (!made.has(key)) made.set(key, make(input));
		return made.get(key) as T;
	};
}
