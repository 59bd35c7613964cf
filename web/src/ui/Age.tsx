import { useCallback, useSyncExternalStore } from "react";
import { useStore } from "../state/store";
import { formatDuration, formatTime } from "./format";

/** Timers stand still while a device sleeps, so none is set for longer. */
const LONGEST_WAIT_SECONDS = 10;

const secondsSince = (since: number) => Date.now() / 1000 + useStore.getState().clockOffset - since;

/** Calls back as an age passes its seconds. Each has its own moment, so that no frame draws them all. */
function watch(since: number, listener: () => void): () => void {
  let timer: number;
  function wait() {
    const age = secondsSince(since);
    const step = age < 60 ? 1 : LONGEST_WAIT_SECONDS;
    timer = setTimeout(tick, 1000 * (step - (age % step)));
  }
  function tick() {
    wait();
    listener();
  }
  wait();
  return () => clearTimeout(timer);
}

/** The time since a moment on the daemon's clock: 12s, 5m, 3h. */
export function Age({ since }: { since: number }) {
  const subscribe = useCallback((listener: () => void) => watch(since, listener), [since]);
  const age = useSyncExternalStore(subscribe, () => formatDuration(secondsSince(since)));
  return <time title={formatTime(since)}>{age}</time>;
}
