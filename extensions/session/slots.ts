/** Runs work in the order in which it comes, a limited amount at a time. */
export class Slots {
	private readonly limit: () => number;
	private readonly waiting = new Set<() => void>();
	private busy = 0;

	constructor(limit: () => number) {
		this.limit = limit;
	}

	/** Work that is aborted while it waits rejects at once, and never starts. */
	async run<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
		signal.throwIfAborted();
		const { promise, resolve, reject } = Promise.withResolvers<void>();
		const abandon = (): void => void (this.waiting.delete(resolve) && reject(signal.reason));
		signal.addEventListener("abort", abandon);
		this.waiting.add(resolve);
		this.admit();
		await promise.finally(() => signal.removeEventListener("abort", abandon));
		try {
			return await work();
		} finally {
			this.busy--;
			this.admit();
		}
	}

	private admit(): void {
		for (const start of this.waiting) {
			if (this.busy >= this.limit()) return;
			this.waiting.delete(start);
			this.busy++;
			start();
		}
	}
}
