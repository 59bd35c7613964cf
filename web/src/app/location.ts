import { navigate } from "wouter/use-browser-location";

/** The path under which the dashboard is served, without a closing slash. */
export const BASE = new URL(document.baseURI).pathname.replace(/\/$/, "");

export const go = (path: string, replace = false) => navigate(BASE + path, { replace });

export const sessionUrl = (id: string) => `/s/${encodeURIComponent(id)}`;

/** The address that opens a chat at an item, with these words marked in it. */
export function itemUrl(session: string, item: string, words: string[]): string {
  return `${sessionUrl(session)}?${new URLSearchParams([["item", item], ...words.map((word) => ["mark", word])])}`;
}

/** The id of the session in the address bar. */
export function currentSessionId(): string | undefined {
  const id = /^\/s\/([^/]+)/.exec(location.pathname.slice(BASE.length))?.[1];
  return id && decodeURIComponent(id);
}
