/** Each session's draft. The daemon keeps it for all devices, and the browser keeps what it has not confirmed. */
import { t } from "@lingui/core/macro";
import { useEffect } from "react";
import { api } from "../api/client";
import { onEvent } from "../state/events";
import { useStore } from "../state/store";
import { ANSWER_MS, isConnected, whileConnected } from "../sync/connection";
import { typed, useStored } from "../typed/store";
import { toast } from "../ui/toast";
import { DraftSync, draftKey, type LocalDraft, shownDraft } from "./DraftSync";

const SAVE_AFTER_MS = 400;
const BLANK = { draft: "", draft_version: 0 };

const drafts = new DraftSync(typed, {
  heard: (id) => useStore.getState().marks[id] ?? BLANK,
  fetch: (id) => api.get("sessions/{id}/marks", { path: { id }, signal: AbortSignal.timeout(ANSWER_MS) }),
  save: (id, body) =>
    api.patch("sessions/{id}/marks", { path: { id }, body, signal: AbortSignal.timeout(ANSWER_MS) }),
  tell: (news) =>
    news === "merged"
      ? toast(t`This draft was also written on another device. It now holds both texts.`)
      : toast(news.message, "error"),
});
const timers = new Map<string, number>();

export function useDraft(id: string): string {
  const heard = useStore((state) => state.marks[id] ?? BLANK);
  useEffect(() => {
    if (heard === BLANK) loadMarks(id);
  }, [id, heard]);
  return shownDraft(useStored<LocalDraft>(draftKey(id)), heard);
}

export function setDraft(id: string, text: string): void {
  drafts.set(id, text);
  saveSoon(id);
}

/** Put text that was not sent, or was undone, in front of the draft. */
export function giveBack(id: string, text: string): void {
  drafts.giveBack(id, text);
  saveSoon(id);
}

/** Fetches a session's marks. A snapshot leaves out those of history, so one that was resumed since has none here. */
function loadMarks(id: string): void {
  api.get("sessions/{id}/marks", { path: { id } }).then(
    (loaded) => useStore.setState(({ marks }) => ({ marks: { [id]: loaded, ...marks } })),
    () => {}, // the next snapshot has them
  );
}

function saveSoon(id: string): void {
  clearTimeout(timers.get(id));
  timers.set(
    id,
    window.setTimeout(() => isConnected() && drafts.save(id), SAVE_AFTER_MS),
  );
}

whileConnected(() => {
  for (const id of drafts.sessions()) drafts.save(id);
});

onEvent((event) => {
  if (event.type === "marks") drafts.settle(event.marks.session);
  if (event.type === "snapshot") for (const id of drafts.sessions()) drafts.settle(id, true);
});
