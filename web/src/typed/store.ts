/** This browser's one store of typed text. A key that concerns a session has its id as one part: `draft/ID`. */
import { useStore as useVanilla } from "zustand";
import { onEvent } from "../state/events";
import { useStore } from "../state/store";
import { TypedStore } from "./TypedStore";

// Several daemons may share an origin, under different base paths.
const PREFIX = `roost.typed:${new URL(document.baseURI).pathname}:`;

export const typed = new TypedStore({
  keys: () => Object.keys(localStorage).flatMap((name) => keyOf(name) ?? []),
  get: (key) => localStorage.getItem(PREFIX + key),
  set: (key, json) => localStorage.setItem(PREFIX + key, json),
  remove: (key) => localStorage.removeItem(PREFIX + key),
});

export const useStored = <T>(key: string) =>
  useVanilla(typed.state, ({ values }) => values[key] as T | undefined);

function keyOf(name: string | null): string | undefined {
  return name?.startsWith(PREFIX) ? name.slice(PREFIX.length) : undefined;
}

addEventListener("storage", (event) => {
  const key = keyOf(event.key);
  if (key) typed.refresh(key);
});

addEventListener("beforeunload", (event) => {
  if (typed.state.getState().unkept.length) event.preventDefault();
});

useStore.subscribe(({ signedOut }) => signedOut && typed.close());

onEvent((event) => {
  if (event.type !== "session_removed") return;
  for (const key of typed.keys("")) if (key.split("/").includes(event.session)) typed.remove(key);
});
