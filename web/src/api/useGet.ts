import { useEffect, useState } from "react";
import { api, errorText } from "./client";

/**
 * GET a path, and again whenever it, the query or `version` changes; null asks for nothing.
 * The previous data stays until the next arrives.
 */
export function useGet<T>(path: string | null, query: Parameters<typeof api.get>[1] = {}, version?: unknown) {
  const [result, setResult] = useState<{ data?: T; error?: string }>({});
  const queryText = JSON.stringify(query);
  useEffect(() => {
    if (path === null) return;
    const stop = new AbortController();
    api.get<T>(path, JSON.parse(queryText), stop.signal).then(
      (data) => stop.signal.aborted || setResult({ data }),
      (error) => stop.signal.aborted || setResult(({ data }) => ({ data, error: errorText(error) })),
    );
    return () => stop.abort();
  }, [path, queryText, version]);
  return result;
}
