import { createStore } from "zustand/vanilla";
import { without } from "../state/events";

/** The part of `localStorage` that is used. Any of it may throw, when storage is full or forbidden. */
export interface Shelf {
  keys(): string[];
  get(key: string): string | null;
  set(key: string, json: string): void;
  remove(key: string): void;
}

interface State {
  values: Record<string, unknown>;
  /** The keys whose values the browser refused to store. They live only as long as this tab. */
  unkept: string[];
}

/**
 * What was typed and the daemon does not have yet, as JSON values under keys. It outlives the tab, and all tabs
 * share it. Each value is stored by itself and at once, so tabs do not overwrite each other's.
 */
export class TypedStore {
  readonly state = createStore<State>(() => ({ values: {}, unkept: [] }));
  private isClosed = false;

  constructor(private readonly shelf: Shelf) {
    for (const key of this.keys("")) this.refresh(key);
  }

  /** The value under a key. It asks the browser each time, since word of another tab's change comes late. */
  get<T>(key: string): T | undefined {
    const { values, unkept } = this.state.getState();
    if (unkept.includes(key)) return values[key] as T;
    return unlessRefused(() => JSON.parse(this.shelf.get(key) ?? "null")) ?? undefined;
  }

  keys(prefix: string): string[] {
    const stored = unlessRefused(() => this.shelf.keys()) ?? [];
    return [...new Set([...stored, ...this.state.getState().unkept])].filter((key) => key.startsWith(prefix));
  }

  set(key: string, value: unknown): void {
    if (this.isClosed) return;
    try {
      this.shelf.set(key, JSON.stringify(value));
      this.show(key, value, true);
    } catch {
      this.show(key, value, false);
    }
  }

  remove(key: string): void {
    unlessRefused(() => this.shelf.remove(key));
    this.show(key, undefined, true);
  }

  /** Show what another tab has stored under a key. */
  refresh(key: string): void {
    if (!this.state.getState().unkept.includes(key)) this.show(key, this.get(key), true);
  }

  /** Erase everything, and take nothing more. */
  close(): void {
    this.isClosed = true;
    for (const key of this.keys("")) this.remove(key);
  }

  private show(key: string, value: unknown, isKept: boolean): void {
    this.state.setState(({ values, unkept }) => ({
      values: value === undefined ? without(values, key) : { ...values, [key]: value },
      unkept: [...unkept.filter((other) => other !== key), ...(isKept ? [] : [key])],
    }));
  }
}

/** The result of an action on the browser's storage, if that allows it. */
export function unlessRefused<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined; // `set` is where a refusal costs something, and is reported
  }
}
