import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import type { Session } from "../api/types";
import { go, sessionUrl } from "../app/location";
import { isPlainProgram } from "../state/selectors";

/** The view chosen for each session. It stays with this browser tab: a phone and a desk want different ones. */
export const useViewChoice = create<Record<string, string>>()(
  persist(() => ({}), { name: "roost.views", storage: createJSONStorage(() => sessionStorage) }),
);

export const chooseView = (id: string, view: string) => useViewChoice.setState({ [id]: view });

export function viewOf(session: Session): string {
  return useViewChoice.getState()[session.id] ?? (isPlainProgram(session) ? "terminal" : "chat");
}

export function openView(id: string, view: string): void {
  chooseView(id, view);
  go(sessionUrl(id));
}
