/** A window on one session's items, kept true by pages and events. */
import { createStore } from "zustand";
import { ApiError, api, errorText, sessionPath } from "../api/client";
import type { Event, Item, ItemPage } from "../api/types";
import { onEvent } from "../state/events";
import { setBehind } from "../sync/connection";

const PAGE_ITEMS = 80;

export interface Window extends ItemPage {
  loaded: boolean;
  error?: string;
  /** Counts the times that the items were replaced, and not added to. */
  generation: number;
  /** Counts the pages added at the start. */
  olderPages: number;
}

type Merge = (window: Window, page: ItemPage) => Partial<Window>;

const replace: Merge = ({ generation }, page) => ({ ...page, generation: generation + 1 });

/** Take the newest page, and keep the reader's place if it joins what they have. */
const refresh: Merge = (window, page) => {
  const joint = window.items.findIndex(({ id }) => id === page.items[0]?.id);
  if (joint < 0 || (joint > 0 && !page.more_before)) return replace(window, page);
  return { items: [...window.items.slice(0, joint), ...page.items], more_after: false };
};

export class Transcript {
  readonly store = createStore<Window>(() => ({
    items: [],
    more_before: false,
    more_after: false,
    loaded: false,
    generation: 0,
    olderPages: 0,
  }));
  /** The page on its way, and the items heard meanwhile, which may be newer than its own. */
  private pending?: { stop: AbortController; heard: Item[] };
  private retry?: () => void;

  constructor(private readonly session: string) {}

  /** Load the newest items, or those around one, and follow events. Returns the way to stop. */
  open(around?: string): () => void {
    const stopHearing = onEvent((event) => this.hear(event));
    this.load({ around }, replace);
    return () => {
      stopHearing();
      this.pending?.stop.abort();
      setBehind(this, false);
    };
  }

  loadNewest(): void {
    this.load({}, replace);
  }

  loadOlder(): void {
    const { items, more_before } = this.store.getState();
    if (!more_before || this.pending || this.retry) return;
    this.load({ before: items[0]?.position }, (window, page) => ({
      items: [...page.items, ...window.items],
      more_before: page.more_before,
      olderPages: window.olderPages + 1,
    }));
  }

  loadNewer(): void {
    const { items, more_after } = this.store.getState();
    if (!more_after || this.pending || this.retry) return;
    this.load({ after: items.at(-1)?.position }, (window, page) => ({
      items: [...window.items, ...page.items],
      more_after: page.more_after,
    }));
  }

  private hear(event: Event): void {
    if (event.type === "item" && event.session === this.session) {
      this.pending?.heard.push(event.item);
      this.store.setState((window) => withItem(window, event.item));
    } else if (event.type === "snapshot" || (event.type === "transcript" && event.session === this.session)) {
      this.load({}, refresh);
    } else if (event.type === "caught_up") {
      this.retry?.();
    }
  }

  private async load(
    query: { around?: string; before?: number; after?: number },
    merge: Merge,
  ): Promise<void> {
    this.pending?.stop.abort();
    const pending = { stop: new AbortController(), heard: [] };
    const { signal } = pending.stop;
    this.pending = pending;
    this.retry = undefined;
    setBehind(this, true);
    try {
      const page = await api.get<ItemPage>(
        sessionPath(this.session, "items"),
        { ...query, limit: PAGE_ITEMS },
        signal,
      );
      if (signal.aborted) return;
      this.pending = undefined;
      setBehind(this, false);
      this.store.setState((window) =>
        pending.heard.reduce(withItem, { ...window, ...merge(window, page), loaded: true, error: undefined }),
      );
    } catch (error) {
      if (signal.aborted) return;
      this.pending = undefined;
      if (query.around && error instanceof ApiError && error.status === 404) return this.loadNewest();
      this.retry = () => this.load(query, merge);
      this.store.setState({ error: errorText(error) });
    }
  }
}

function withItem(window: Window, item: Item): Window {
  const { items } = window;
  const known = items.findLastIndex(({ id }) => id === item.id);
  if (known >= 0) return { ...window, items: items.with(known, item) };
  const place = items.findLastIndex(({ position }) => position < item.position) + 1;
  const outside = (place === 0 && window.more_before) || (place === items.length && window.more_after);
  return outside ? window : { ...window, items: items.toSpliced(place, 0, item) };
}
