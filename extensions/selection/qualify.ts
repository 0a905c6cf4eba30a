interface Named {
	name: string;
}

/**
 * Gives each item a name of its own: the first of its `candidates` that no other item has at that rank.
 * An item with a single candidate keeps it. The result does not depend on the order of `items`, except for the
 * numbers that settle a tie of all candidates.
 */
export function qualify<T extends Named>(
	items: T[],
	candidates: (item: T) => string[],
	keyOf: (name: string) => string = (name) => name,
): T[] {
	const states = items.map((item) => ({ item, names: candidates(item) }));
	const current = ({ names }: (typeof states)[number]): string => keyOf(names[0] ?? "");
	for (let changed = true; changed; ) {
		const clashing = [...Map.groupBy(states, current).values()].filter((group) => group.length > 1);
		const movable = clashing.flat().filter(({ names }) => names.length > 1);
		for (const { names } of movable) names.shift();
		changed = movable.length > 0;
	}
	const taken = new Set<string>();
	return states.map(({ item, names: [wanted = ""] }) => {
		let name = wanted;
		for (let count = 2; taken.has(keyOf(name)); count++) name = `${wanted}-${count}`;
		taken.add(keyOf(name));
		return { ...item, name };
	});
}
