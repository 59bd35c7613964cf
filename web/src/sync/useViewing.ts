import { useEffect, useSyncExternalStore } from "react";
import { api } from "../api/client";
import { onEvent } from "../state/events";
import { clearsOnReading, sessionsOf } from "../state/selectors";
import { useStore } from "../state/store";
import { setViewing } from "./connection";

const FOCUS_EVENTS = ["focus", "blur", "visibilitychange"];

function onFocusChange(listener: () => void) {
  for (const name of FOCUS_EVENTS) addEventListener(name, listener);
  return () => {
    for (const name of FOCUS_EVENTS) removeEventListener(name, listener);
  };
}

/** Marks these sessions as in view: they raise no notification, and their news counts as read. */
export function useViewing(ids: string[]): void {
  const looking = useSyncExternalStore(onFocusChange, () => !document.hidden && document.hasFocus());
  const seen = JSON.stringify(looking ? ids : []);
  const unread = useStore(({ inbox }) =>
    JSON.stringify(
      inbox
        .filter(clearsOnReading)
        .flatMap((entry) => sessionsOf(entry).map((id) => ({ id, since: entry.since })))
        .filter(({ id }) => looking && ids.includes(id)),
    ),
  );

  useEffect(() => {
    setViewing(JSON.parse(seen));
    // The daemon holds back a notification only from a page that shows in this way that the news reached it.
    const stop = onEvent(({ type }) => type === "inbox" && seen !== "[]" && setViewing(JSON.parse(seen)));
    return () => {
      stop();
      setViewing([]);
    };
  }, [seen]);

  useEffect(() => {
    // On a failure the entry stays in the inbox, which is all there is to say.
    for (const { id } of JSON.parse(unread))
      api.patch("sessions/{id}/marks", { path: { id }, body: { read: true } }).catch(() => {});
  }, [unread]);
}
