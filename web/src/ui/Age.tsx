import { useSyncExternalStore } from "react";
import { useStore } from "../state/store";
import { formatDuration, formatTime } from "./format";

const listeners = new Set<() => void>();

setInterval(() => {
  if (!document.hidden) for (const listener of listeners) listener();
}, 1000);

function onTick(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** The time since a moment on the daemon's clock: 12s, 5m, 3h. */
export function Age({ since }: { since: number }) {
  const age = useSyncExternalStore(onTick, () =>
    formatDuration(Date.now() / 1000 + useStore.getState().clockOffset - since),
  );
  return <time title={formatTime(since)}>{age}</time>;
}
