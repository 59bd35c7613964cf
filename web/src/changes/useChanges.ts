import { useEffect, useRef, useState } from "react";
import { api, errorText } from "../api/client";
import type { Event, Schema, Session } from "../api/types";
import { onEvent } from "../state/events";

export type Changes = Schema<"Changes">;
export type ChangedFile = Schema<"ChangedFile">;

const PAUSE_MS = 800;

function mayChangeFiles(event: Event, id: string): boolean {
  if (event.type === "item") return event.session === id && event.item.kind !== "thinking";
  return event.type === "snapshot" || (event.type === "transcript" && event.session === id);
}

/** Fetched again after the agent acts and when the window is looked at again; one request at a time. */
export function useChanges({ id, state, worktree }: Session) {
  const [result, setResult] = useState<{ changes?: Changes; error?: string }>({});
  const refresh = useRef(() => {});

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
        await api.get("sessions/{id}/changes", { path: { id }, signal: stop.signal }).then(
          (changes) => setResult({ changes }),
          (error) => stop.signal.aborted || setResult({ error: errorText(error) }),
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
  }, [id]);

  useEffect(() => void refresh.current(), [id, state, worktree]);

  useEffect(
    () => onEvent(({ type }) => type === "caught_up" && result.error && refresh.current()),
    [result.error],
  );

  return { ...result, refresh: () => void refresh.current() };
}
