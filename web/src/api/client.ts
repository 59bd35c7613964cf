import { useStore } from "../state/store";

type Query = Record<string, string | number | boolean | null | undefined>;

/** Its message is fit to show. The status is 0 when the daemon did not answer. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export function apiUrl(path: string, query: Query = {}): string {
  const url = new URL(`api/v1/${path}`, document.baseURI);
  for (const [name, value] of Object.entries(query)) {
    if (value != null) url.searchParams.set(name, String(value));
  }
  return url.href;
}

export function openSocket(path: string, query?: Query): WebSocket {
  return new WebSocket(apiUrl(path, query).replace(/^http/, "ws"));
}

/** `sessionPath(id, "items", item)`, with each part escaped. */
export function sessionPath(...parts: string[]): string {
  return ["sessions", ...parts].map(encodeURIComponent).join("/");
}

async function request<T>(method: string, url: string, body?: unknown, signal?: AbortSignal): Promise<T> {
  const json = body !== undefined && !(body instanceof Blob);
  let response: Response;
  let text: string;
  try {
    response = await fetch(url, {
      method,
      signal,
      headers: { "Content-Type": json ? "application/json" : "application/octet-stream" },
      body: json ? JSON.stringify(body) : body,
    });
    text = await response.text();
  } catch {
    throw new ApiError("Roost did not answer. Check that it is running, then try again.", 0);
  }
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const reply = isJson && text ? JSON.parse(text) : undefined;
  if (response.ok) return reply;
  if (response.status === 401) useStore.setState({ signedOut: true });
  throw new ApiError(reply?.error ?? `The request failed with status ${response.status}.`, response.status);
}

export const api = {
  get: <T>(path: string, query?: Query, signal?: AbortSignal) =>
    request<T>("GET", apiUrl(path, query), undefined, signal),
  post: <T>(path: string, body: unknown = {}, query?: Query, signal?: AbortSignal) =>
    request<T>("POST", apiUrl(path, query), body, signal),
  patch: <T>(path: string, body: unknown) => request<T>("PATCH", apiUrl(path), body),
  delete: <T>(path: string, query?: Query) => request<T>("DELETE", apiUrl(path, query)),
};

export function errorText(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
