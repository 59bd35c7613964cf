/** A window on one session's items, kept true by pages and events. */
import { createStore } from "zustand";
import { ApiError, api, errorText } from "../api/client";
import type { Event, ItemPage } from "../api/types";
import { onEvent } from "../state/events";
import { setBehind } from "../sync/connection";
import type { Anchor } from "./places";

const PAGE_ITEMS = 80;
const MOST_ITEMS = 1000;

export interface Window extends ItemPage {
  loaded: boolean;
  error?: string;
  /** Counts the times that the items were replaced, and not added to. */
  generation: number;
  /** Where this generation opens, if not at its end. */
  anchor?: Anchor;
  /** Counts the pages added at the start. */
  olderPages: number;
}

type ItemEvent = Extract<Event, { type: "item" }>;
type Merge = (window: Window, page: ItemPage) => Partial<Window>;

const replace =
  (anchor?: Anchor): Merge =>
  ({ generation }, page) => ({ ...page, anchor, generation: generation + 1 });

/** Keep the reader's place if the page begins where their window does. */
const refresh: Merge = (window, page) =>
  page.items[0] && page.items[0].id === window.items[0]?.id ? page : replace()(window, page);

type Query = { around?: string; before?: number; after?: number; limit?: number };
type Get = (query: Query) => Promise<ItemPage>;

/** All of a window again, since any of its items may have been undone. If it is gone, the newest page. */
async function reread({ items, more_after }: Window, get: Get): Promise<ItemPage> {
  const last = items.at(-1);
  const end = last && more_after && { before: last.position + 1, limit: Math.min(items.length, PAGE_ITEMS) };
  const placeOf = (page: ItemPage) => items.findIndex(({ id }) => id === page.items[0]?.id);
  let page = await get(end || {});
  if (end && placeOf(page) < 0) return get({});
  while (page.more_before && placeOf(page) > 0) {
    const older = await get({ before: page.items[0]?.position, limit: Math.min(placeOf(page), MOST_ITEMS) });
    page = { ...page, items: [...older.items, ...page.items], more_before: older.more_before };
  }
  return page;
}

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
  private pending?: { stop: AbortController; heard: ItemEvent[] };
  private retry?: () => void;

  constructor(private readonly session: string) {}

  /** Load the newest items, or those around one, and follow events. Returns the way to stop. */
  open(anchor?: Anchor): () => void {
    const stopHearing = onEvent((event) => this.hear(event, anchor));
    this.load({ around: anchor?.item }, replace(anchor));
    return () => {
      stopHearing();
      this.pending?.stop.abort();
      setBehind(this, false);
    };
  }

  loadNewest(): void {
    this.load({}, replace());
  }

  loadOldest(): Promise<void> {
    return this.load({ after: 0 }, (window, page) =>
      replace(page.items[0] && { item: page.items[0].id, offset: 0 })(window, page),
    );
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

  private hear(event: Event, anchor?: Anchor): void {
    if (event.type === "item" && event.session === this.session) {
      this.pending?.heard.push(event);
      this.store.setState((window) => withItem(window, event));
    } else if (event.type === "snapshot" || (event.type === "transcript" && event.session === this.session)) {
      const window = this.store.getState();
      if (window.loaded) this.load((get) => reread(window, get), refresh);
      else this.load({ around: anchor?.item }, replace(anchor));
    } else if (event.type === "caught_up") {
      this.retry?.();
    }
  }

  private async load(query: Query | ((get: Get) => Promise<ItemPage>), merge: Merge): Promise<void> {
    this.pending?.stop.abort();
    const pending = { stop: new AbortController(), heard: [] };
    const { signal } = pending.stop;
    this.pending = pending;
    this.retry = undefined;
    setBehind(this, true);
    try {
      const get: Get = (one) =>
        api.get("sessions/{id}/items", {
          path: { id: this.session },
          query: { limit: PAGE_ITEMS, ...one },
          signal,
        });
      const page = await (typeof query === "function" ? query(get) : get(query));
      if (signal.aborted) return;
      this.pending = undefined;
      setBehind(this, false);
      this.store.setState((window) =>
        pending.heard.reduce(withItem, { ...window, ...merge(window, page), loaded: true, error: undefined }),
      );
    } catch (error) {
      if (signal.aborted) return;
      this.pending = undefined;
      const isGone = error instanceof ApiError && error.status === 404;
      if (isGone && "around" in query && query.around) return this.load({}, merge); // it may still be streaming
      this.retry = () => this.load(query, merge);
      this.store.setState({ error: errorText(error) });
    }
  }
}

/** An item takes the place of the one with its id, or else of the stand-in that it `replaces`. */
function withItem(window: Window, { item, replaces }: ItemEvent): Window {
  const { items } = window;
  const placeOf = (wanted: string | null) => items.findLastIndex(({ id }) => id === wanted);
  const known = placeOf(item.id) < 0 ? placeOf(replaces) : placeOf(item.id);
  if (known >= 0) return { ...window, items: items.with(known, item) };
  const place = items.findLastIndex(({ position }) => position < item.position) + 1;
  if (items[place]?.position === item.position) return window; // a stand-in, which a page has replaced already
  const outside = (place === 0 && window.more_before) || (place === items.length && window.more_after);
  return outside ? window : { ...window, items: items.toSpliced(place, 0, item) };
}
