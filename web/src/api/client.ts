import { t } from "@lingui/core/macro";
import { allTemplates, saidError } from "../i18n/said";
import { useStore } from "../state/store";
import type { Given, Method, Reply, Route } from "./routes";

interface AnyOptions {
  path?: Record<string, string>;
  query?: Record<string, unknown>;
  body?: unknown;
  machine?: string | null;
  file?: Blob;
  signal?: AbortSignal;
}

/** A failed request, with a message that is fit to show. The status is 0 when the daemon did not answer. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    private readonly isFromRoost = true,
  ) {
    super(message);
  }

  /** Whether it is unknown if the request was carried out. A gateway's error says no more than silence does. */
  get isSilence(): boolean {
    return this.status === 0 || (this.status >= 500 && !this.isFromRoost);
  }
}

/** The address of a route, for a link. */
export function apiUrl<R extends Route<"get">>(route: R, ...[options]: Given<"get", R>): string {
  return address(route, options as AnyOptions);
}

/** Opens one of the daemon's sockets. OpenAPI cannot describe them, so their routes are named here. */
export function openSocket(
  route: "events" | "sessions/{id}/terminal" | "sessions/{id}/view",
  options: Pick<AnyOptions, "path" | "query">,
): WebSocket {
  return new WebSocket(address(route, options).replace(/^http/, "ws"));
}

function address(route: string, { path = {}, query = {}, machine }: AnyOptions = {}): string {
  const isFar = machine && machine !== useStore.getState().machine;
  const through = isFar ? `machines/${encodeURIComponent(machine)}/` : "";
  const filled = route.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(path[name] ?? ""));
  const url = new URL(`api/v1/${through}${filled}`, document.baseURI);
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) if (value != null) url.searchParams.append(name, String(value));
  }
  return url.href;
}

async function request(method: Method, route: string, options: AnyOptions = {}) {
  const { file, body = method === "post" ? {} : undefined, signal } = options;
  let response: Response;
  let reply: ReturnType<typeof JSON.parse>;
  try {
    response = await fetch(address(route, options), {
      method: method.toUpperCase(),
      signal,
      headers: { "Content-Type": file ? "application/octet-stream" : "application/json" },
      body: file ?? JSON.stringify(body),
    });
    const text = await response.text();
    if (text && response.headers.get("Content-Type")?.includes("json")) reply = JSON.parse(text);
  } catch {
    throw new ApiError(t`Roost did not answer. Check that it is running, then try again.`, 0);
  }
  if (response.ok) return reply;
  const { status } = response;
  // Signing out erases what was typed, so a proxy that wants its own sign-in must not count.
  if (status === 401 && reply?.error && "code" in reply) useStore.setState({ signedOut: true });
  await allTemplates();
  const why = reply?.error ? saidError(reply) : t`The request failed with status ${status}.`;
  throw new ApiError(why, status, !!reply?.error);
}

function caller<M extends Method>(method: M) {
  return <R extends Route<M>>(route: R, ...[options]: Given<M, R>): Promise<Reply<M, R>> =>
    request(method, route, options as AnyOptions);
}

/**
 * The typed API, as in `api.patch("sessions/{id}", { path: { id }, body: { name } })`. A refusal throws an
 * `ApiError`.
 */
export const api = {
  get: caller("get"),
  post: caller("post"),
  put: caller("put"),
  patch: caller("patch"),
  delete: caller("delete"),
};

export function errorText(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
