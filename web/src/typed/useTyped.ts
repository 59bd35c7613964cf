import { typed, useStored } from "./store";

/** The age at which a field counts as abandoned, such as the reason for an approval that was answered elsewhere. */
const ABANDONED_MS = 14 * 24 * 3600 * 1000;

interface Field<T> {
  value: T;
  at: number;
}

/** A kept field. `forget` is for an answer that comes late: it forgets this value, but not one typed since. */
type Typed<T> = [value: T, set: (value: T) => void, forget: () => void];

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/**
 * `useState` for a field, kept in the browser under `key` through a switch of view, a reload or a closed tab.
 * Set it back to `initial` once the daemon has it. A key that concerns a session names it: `answer/ID/…`.
 */
export function useTyped(key: string, initial: string): Typed<string>;
export function useTyped<T>(key: string, initial: T): Typed<T>;
export function useTyped<T>(key: string, initial: T): Typed<T> {
  const field = useStored<Field<T>>(`field/${key}`);
  function set(value: T) {
    if (isSame(value, initial)) typed.remove(`field/${key}`);
    else typed.set(`field/${key}`, { value, at: Date.now() });
  }
  function forget() {
    if (isSame(typed.get<Field<T>>(`field/${key}`)?.value, field?.value)) set(initial);
  }
  return [field ? field.value : initial, set, forget];
}

for (const key of typed.keys("field/")) {
  if (Date.now() - (typed.get<Field<unknown>>(key)?.at ?? 0) > ABANDONED_MS) typed.remove(key);
}
