import { useEffect, useState } from "react";
import { onEvent } from "../state/events";
import { type ApiError, api } from "./client";
import type { Given, Options, Reply, Route } from "./routes";

/**
 * GET a route, and again whenever its options or `version` change; null for options asks for nothing.
 * The previous data stays until the next arrives. What failed in a drop is asked again after it.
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
    let shouldRetry = false;
    const ask = () =>
      api.get(route, ...([{ ...JSON.parse(asked), signal: stop.signal }] as Given<"get", R>)).then(
        (data) => stop.signal.aborted || setResult({ data }),
        (error: ApiError) => {
          shouldRetry = error.status === 0 || error.status >= 500;
          if (!stop.signal.aborted) setResult(({ data }) => ({ data, error: error.message }));
        },
      );
    ask();
    const stopListening = onEvent(({ type }) => {
      if (type !== "caught_up" || !shouldRetry) return;
      shouldRetry = false;
      ask();
    });
    return () => {
      stop.abort();
      stopListening();
    };
  }, [route, asked, version]);
  return result;
}
