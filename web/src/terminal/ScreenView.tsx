import "./terminal.css";
import { useEffect, useState } from "react";
import { sessionPath } from "../api/client";
import type { Schema } from "../api/types";
import { useGet } from "../api/useGet";
import type { ViewProps } from "../session/views";

const REFRESH_MS = 1500;

/** The screen of a terminal that Roost does not host. No event tells of its changes, so it is asked while shown. */
export default function ScreenView({ session }: ViewProps) {
  const [round, setRound] = useState(0);
  const result = useGet<Schema<"ScreenText">>(sessionPath(session.id, "screen"), {}, round);

  useEffect(() => {
    const timer = setInterval(() => {
      if (document.hidden) return;
      clearInterval(timer);
      setRound((count) => count + 1);
    }, REFRESH_MS);
    return () => clearInterval(timer);
  }, [result]);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard
    <section className="terminal-frame screen" aria-label="Screen, read-only" tabIndex={0}>
      <pre>{result.error ?? result.data?.text}</pre>
    </section>
  );
}
