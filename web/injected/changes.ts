const ABANDONED_MS = 120_000;

/**
 * Lets Roost wait for the next change. It uses no timer, as a hidden window's timers are slowed.
 * `dispose` runs when Roost leaves, or has stopped asking because it crashed.
 */
export function createChanges(dispose: () => void) {
  let since = Date.now();
  let wake: (() => void) | undefined;
  let closed = false;
  function close() {
    if (closed) return;
    closed = true;
    dispose();
    wake?.();
  }
  return {
    close,
    note() {
      if (since && Date.now() - since > ABANDONED_MS) close();
      since ||= Date.now();
      wake?.();
    },
    async wait() {
      if (!since && !closed) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
      return !closed;
    },
    taken() {
      since = 0;
    },
  };
}

/** The answer to a command that certainly did nothing. */
export const refuse = (refused: string) => ({ refused });
