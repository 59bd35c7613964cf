import { useEffect, useRef, useState } from "react";
import { api, errorText } from "../api/client";
import type { Options, Reply } from "../api/routes";
import type { Event } from "../api/types";
import { onEvent } from "../state/events";

const RELOAD_MS = 1000;

export type Query = Record<string, string | number | undefined>;

/** A listing that comes in pages. Those on show are fetched again when the query or `version` changes. */
export function usePages<R extends "history" | "search">(
  route: R,
  query: Options<"get", R>["query"],
  version: number,
) {
  type Page = { history: Reply<"get", "history">; search: Reply<"get", "search"> }[R];
  const asked = JSON.stringify(query);
  const [wanted, setWanted] = useState({ asked, count: 1 });
  const count = wanted.asked === asked ? wanted.count : 1;
  const [result, setResult] = useState<{ pages?: Page[]; error?: string }>({});
  const kept = useRef({ key: "", pages: [] as Page[] });
  const [tries, setTries] = useState(0);
  useEffect(
    () => onEvent(({ type }) => type === "caught_up" && result.error && setTries((before) => before + 1)),
    [result.error],
  );

  useEffect(() => {
    const stop = new AbortController();
    const key = `${route} ${asked} ${version}`;
    const pages = kept.current.key === key ? [...kept.current.pages] : [];
    async function load() {
      while (pages.length < count && pages.at(-1)?.next !== null) {
        const query = { ...JSON.parse(asked), cursor: pages.at(-1)?.next };
        pages.push((await api.get<"history" | "search">(route, { query, signal: stop.signal })) as Page);
      }
      if (stop.signal.aborted) return;
      kept.current = { key, pages };
      setResult({ pages });
    }
    load().catch((error) => stop.signal.aborted || setResult({ error: errorText(error) }));
    return () => stop.abort();
  }, [route, asked, count, version, tries]);

  const more = result.pages?.at(-1)?.next ? () => setWanted({ asked, count: count + 1 }) : undefined;
  return { ...result, more };
}

/** A number that rises after events that `matter`, at most once a second however many come. */
export function useVersion(matters: (event: Event) => boolean): number {
  const [version, setVersion] = useState(0);
  useEffect(() => {
    let timer: number | undefined;
    let last = 0;
    function raise() {
      timer = undefined;
      last = performance.now();
      setVersion((count) => count + 1);
    }
    const stop = onEvent((event) => {
      if (matters(event)) timer ??= window.setTimeout(raise, last + RELOAD_MS - performance.now());
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [matters]);
  return version;
}
