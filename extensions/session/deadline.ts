/** Why work was ended from outside. */
export class Ended extends Error {
	readonly status: "failed" | "stopped" | "interrupted";

	constructor(status: Ended["status"], message: string) {
		super(message);
		this.status = status;
	}
}

/** Runs `work` with a signal that follows `outer`, and also aborts after `minutes`. */
export async function withDeadline<T>(
	minutes: number | undefined,
	outer: AbortSignal,
	work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
	if (minutes === undefined) return work(outer);
	const controller = new AbortController();
	const timer = setTimeout(
		() => controller.abort(new Error(`It timed out after ${minutes} minutes.`)),
		minutes * 60_000,
	);
	return work(AbortSignal.any([outer, controller.signal])).finally(() => clearTimeout(timer));
}

/** Waits for `work`, but after an abort for `graceMs` at most. Another extension's tool may never look at its signal. */
export function unlessStuck<T>(work: Promise<T>, signal: AbortSignal, graceMs: number): Promise<T> {
	return new Promise((resolve, reject) => {
		let timer: NodeJS.Timeout | undefined;
		const giveUp = (): void => {
			timer = setTimeout(reject, graceMs, signal.reason);
		};
		if (signal.aborted) giveUp();
		else signal.addEventListener("abort", giveUp);
		work.then(resolve, reject).finally(() => {
			clearTimeout(timer);
			signal.removeEventListener("abort", giveUp);
		});
	});
}
