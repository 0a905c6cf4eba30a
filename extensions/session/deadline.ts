/** Why work was ended from outside. */
export class Ended extends Error {
	readonly status: "stopped" | "interrupted";

	constructor(status: Ended["status"], message: string) {
		super(message);
		this.status = status;
	}
}

/** Runs `work` with a signal that follows `outer`, and also aborts after `minutes`. */
export async function withDeadline<T>(
	minutes: number,
	outer: AbortSignal,
	work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
	const controller = new AbortController();
	const timer = setTimeout(
		() =>
			controller.abort(
				new Error(
					`It timed out after ${minutes < 1 ? `${+(minutes * 60).toFixed(1)} seconds` : `${+minutes.toFixed(1)} minutes`}.`,
				),
			),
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
