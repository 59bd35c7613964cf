import { t } from "@lingui/core/macro";
import "./terminal.css";
import { useEffect, useState } from "react";
import { useGet } from "../api/useGet";
import type { ViewProps } from "../session/views";
import { isLive } from "../state/selectors";

const REFRESH_MS = 1500;

/** A screen as text: an ended session's last, or one hosted elsewhere, which is asked for again while shown. */
export default function ScreenView({ session }: ViewProps) {
  const live = isLive(session);
  const [round, setRound] = useState(0);
  const result = useGet("sessions/{id}/screen", { path: { id: session.id } }, round);

  useEffect(() => {
    if (!live) return;
    const timer = setInterval(() => {
      if (document.hidden) return;
      clearInterval(timer);
      setRound((count) => count + 1);
    }, REFRESH_MS);
    return () => clearInterval(timer);
  }, [result, live]);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard
    <section className="terminal-frame screen" aria-label={t`Screen, read-only`} tabIndex={0}>
      <pre>{result.error ?? result.data?.text}</pre>
    </section>
  );
}
