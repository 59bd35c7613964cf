import { typed, useStored } from "./store";

/** A field that nobody returns to, such as the reason for an approval that was answered elsewhere. */
const ABANDONED_MS = 14 * 24 * 3600 * 1000;

interface Field<T> {
  value: T;
  at: number;
}

/**
 * `useState` for a field, kept in the browser under `key` through a switch of view, a reload or a closed tab.
 * Set it back to `initial` once the daemon has it. A key that concerns a session names it: `answer/ID/…`.
 */
export function useTyped(key: string, initial: string): [string, (value: string) => void];
export function useTyped<T>(key: string, initial: T): [T, (value: T) => void];
export function useTyped<T>(key: string, initial: T): [T, (value: T) => void] {
  const field = useStored<Field<T>>(`field/${key}`);
  function set(value: T) {
    if (JSON.stringify(value) === JSON.stringify(initial)) typed.remove(`field/${key}`);
    else typed.set(`field/${key}`, { value, at: Date.now() });
  }
  return [field ? field.value : initial, set];
}

for (const key of typed.keys("field/")) {
  if (Date.now() - (typed.get<Field<unknown>>(key)?.at ?? 0) > ABANDONED_MS) typed.remove(key);
}
