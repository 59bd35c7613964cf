import { useEffect, useState } from "react";
import { api, errorText } from "./client";
import type { Given, Options, Reply, Route } from "./routes";

/**
 * GET a route, and again whenever its options or `version` change; null for options asks for nothing.
 * The previous data stays until the next arrives.
 */
export function useGet<R extends Route<"get">>(
  route: R,
  options: Options<"get", R> | null,
  version?: unknown,
) {
  const [result, setResult] = useState<{ data?: Reply<"get", R>; error?: string }>({});
  const asked = options && JSON.stringify(options);
  useEffect(() => {
    if (asked === null) return;
    const stop = new AbortController();
    api.get(route, ...([{ ...JSON.parse(asked), signal: stop.signal }] as Given<"get", R>)).then(
      (data) => stop.signal.aborted || setResult({ data }),
      (error) => stop.signal.aborted || setResult(({ data }) => ({ data, error: errorText(error) })),
    );
    return () => stop.abort();
  }, [route, asked, version]);
  return result;
}
