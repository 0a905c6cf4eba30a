/**
 * A switch for an event handler. Pi projects the whole session anew for each handler of `turn_end` and
 * `agent_before_settle`, so those are subscribed only while they have something to do.
 */
export function subscription(subscribe: () => () => void): (on: boolean) => void {
	let unsubscribe: (() => void) | undefined;
	return (on) => {
		if (on) unsubscribe ??= subscribe();
		else {
			unsubscribe?.();
			unsubscribe = undefined;
		}
	};
}
