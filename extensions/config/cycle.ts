/** A path that ends where it starts, if the graph has one. It takes linear time and no recursion. */
export function findCycle(needs: ReadonlyMap<string, readonly string[]>): string[] | undefined {
	const done = new Set<string>();
	for (const start of needs.keys()) {
		const path = [{ id: start, next: 0 }];
		const onPath = new Set([start]);
		for (let top = path.at(-1); top && !done.has(start); top = path.at(-1)) {
			const id = needs.get(top.id)?.[top.next++];
			if (id === undefined) {
				done.add(top.id);
				onPath.delete(top.id);
				path.pop();
			} else if (onPath.has(id)) {
				const ids = path.map((step) => step.id);
				return [...ids.slice(ids.indexOf(id)), id];
			} else if (!done.has(id)) {
				path.push({ id, next: 0 });
				onPath.add(id);
			}
		}
	}
	return undefined;
}
