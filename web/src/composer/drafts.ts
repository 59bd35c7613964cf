/** The daemon keeps each draft. What it has not confirmed yet is kept by this browser tab, through a reload too. */
import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { ApiError, api } from "../api/client";
import { onEvent, without } from "../state/events";
import { useStore } from "../state/store";

const SAVE_AFTER_MS = 400;

const useUnsaved = create<Record<string, string>>()(
  persist(() => ({}), { name: "roost.drafts", storage: createJSONStorage(() => sessionStorage) }),
);
const timers = new Map<string, number>();
const saving = new Set<string>();

export function useDraft(id: string): string {
  const saved = useStore((state) => state.marks[id]?.draft);
  return useUnsaved((unsaved) => unsaved[id]) ?? saved ?? "";
}

export function draftOf(id: string): string {
  return useUnsaved.getState()[id] ?? savedDraft(id);
}

export function setDraft(id: string, text: string): void {
  useUnsaved.setState({ [id]: text });
  saveSoon(id);
}

/** Put text that was not sent, or was undone, in front of the draft. */
export function giveBack(id: string, text: string): void {
  const draft = draftOf(id);
  if (!`${draft}\n\n`.startsWith(`${text}\n\n`)) setDraft(id, [text, draft].filter(Boolean).join("\n\n"));
}

const savedDraft = (id: string) => useStore.getState().marks[id]?.draft ?? "";
const forget = (id: string) => useUnsaved.setState((unsaved) => without(unsaved, id), true);

function saveSoon(id: string): void {
  clearTimeout(timers.get(id));
  timers.set(
    id,
    setTimeout(() => save(id), SAVE_AFTER_MS),
  );
}

async function save(id: string): Promise<void> {
  if (saving.has(id)) return saveSoon(id); // one at a time, so that an older text cannot land last
  timers.delete(id);
  saving.add(id);
  try {
    await api.patch("sessions/{id}/marks", { path: { id }, body: { draft: draftOf(id) } });
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) forget(id);
    return; // still unsaved: tried again on catching up
  } finally {
    saving.delete(id);
  }
  settle(id);
}

function settle(id: string): void {
  if (!timers.has(id) && !saving.has(id) && draftOf(id) === savedDraft(id)) forget(id);
}

onEvent((event) => {
  if (event.type === "marks") settle(event.marks.session);
  if (event.type === "caught_up") Object.keys(useUnsaved.getState()).forEach(saveSoon);
});
