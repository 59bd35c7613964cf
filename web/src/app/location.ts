import { navigate } from "wouter/use-browser-location";

/** The path under which the dashboard is served, without a closing slash. */
export const BASE = new URL(document.baseURI).pathname.replace(/\/$/, "");

export const go = (path: string, replace = false) => navigate(BASE + path, { replace });

export function sessionUrl(id: string, item?: string): string {
  return `/s/${encodeURIComponent(id)}${item ? `?item=${encodeURIComponent(item)}` : ""}`;
}

/** The id of the session in the address bar. */
export function currentSessionId(): string | undefined {
  const id = /^\/s\/([^/]+)/.exec(location.pathname.slice(BASE.length))?.[1];
  return id && decodeURIComponent(id);
}
