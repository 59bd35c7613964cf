import { useEffect, useRef, useState } from "react";
import { type ApiError, api } from "../api/client";
import type { Event, Schema, Session } from "../api/types";
import { onEvent } from "../state/events";

export type Changes = Schema<"Changes">;
export type ChangedFile = Schema<"ChangedFile">;

const PAUSE_MS = 800;

function mayChangeFiles(event: Event, id: string): boolean {
  if (event.type === "item") return event.session === id && event.item.kind !== "thinking";
  return event.type === "snapshot" || (event.type === "transcript" && event.session === id);
}

/**
 * A session's changes, or those of one turn. They are fetched again after the agent acts and when the window
 * is looked at again, one request at a time. Overlaps are looked for anew only at first and on `refresh`.
 */
export function useChanges({ id, state, worktree, review_revision }: Session, turn?: string) {
  const [result, setResult] = useState<{ changes?: Changes; error?: string }>({});
  const refresh = useRef(() => {});
  const wantsOverlaps = useRef(true);

  useEffect(() => {
    const stop = new AbortController();
    let busy = false;
    let stale = false;
    async function load() {
      stale = true;
      if (busy || document.hidden) return;
      busy = true;
      while (stale && !stop.signal.aborted) {
        stale = false;
        const query = { turn, fresh_overlaps: wantsOverlaps.current };
        wantsOverlaps.current = false;
        await api.get("sessions/{id}/changes", { path: { id }, query, signal: stop.signal }).then(
          (changes) => stop.signal.aborted || setResult({ changes }),
          // A drop must not take away the diff that is being read or commented on.
          (error: ApiError) =>
            stop.signal.aborted ||
            setResult(({ changes }) => ({
              changes: error.isSilence ? changes : undefined,
              error: error.message,
            })),
        );
        await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
      }
      busy = false;
    }
    refresh.current = load;
    for (const name of ["focus", "visibilitychange"]) addEventListener(name, load, { signal: stop.signal });
    const unsubscribe = onEvent((event) => mayChangeFiles(event, id) && load());
    setResult({});
    return () => {
      stop.abort();
      unsubscribe();
    };
  }, [id, turn]);

  useEffect(() => void refresh.current(), [id, turn, state, worktree, review_revision]);

  useEffect(
    () => onEvent(({ type }) => type === "caught_up" && result.error && refresh.current()),
    [result.error],
  );

  function lookAgain() {
    wantsOverlaps.current = true;
    refresh.current();
  }
  return { ...result, refresh: lookAgain };
}
