import { t } from "@lingui/core/macro";
import "./remote.css";
import { MonitorOff, Scan, ZoomIn, ZoomOut } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { Session } from "../api/types";
import { openView } from "../session/viewChoice";
import type { ViewProps } from "../session/views";
import { isLive } from "../state/selectors";
import { type State, useStore } from "../state/store";
import { IconButton } from "../ui/Button";
import { VERBATIM } from "../ui/Field";
import { Empty } from "../ui/Page";
import { usePhone, useTouch } from "../ui/useMedia";
import { listenToKeyboard } from "./keyboard";
import { type LinkStatus, RemoteLink } from "./link";
import { listenToMouse } from "./mouse";
import { RemoteKeys } from "./RemoteKeys";
import { listenToTouch } from "./touch";
import { MOST_ZOOM, Zoom } from "./zoom";

const ZOOM_STEP = 1.5;

export default function RemoteView({ session, active }: ViewProps) {
  const successor = useStore((state) => successorOf(state, session));
  useEffect(() => {
    if (active && successor) openView(successor, "remote");
  }, [active, successor]);
  if (isLive(session)) return <LiveView id={session.id} />;
  const text =
    session.state === "ended"
      ? t`This chat is no longer open in the IDE.`
      : t`It shows here once it is back.`;
  return <Empty icon={MonitorOff} title={t`No window to show`} text={text} />;
}

/** The session in which the view goes on, once another chat in the window has ended this one. */
function successorOf({ sessions }: State, { id, machine, provider, cwd }: Session): string | undefined {
  if (sessions[id] && sessions[id].state !== "ended") return;
  return Object.values(sessions)
    .filter(
      (other) =>
        isLive(other) && other.machine === machine && other.provider === provider && other.cwd === cwd,
    )
    .sort((a, b) => b.state_since - a.state_since)[0]?.id;
}

function LiveView({ id }: { id: string }) {
  const frame = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  const [parts, setParts] = useState<{ link: RemoteLink; zoom: Zoom }>();
  const [status, setStatus] = useState<LinkStatus>("connecting");
  const [level, setLevel] = useState(1);
  const [typing, setTyping] = useState(false);
  const touch = useTouch();
  const phone = usePhone();

  useEffect(() => {
    if (!frame.current || !canvas.current || !field.current) return;
    const link = new RemoteLink(id, canvas.current, setStatus);
    const zoom = new Zoom(frame.current, canvas.current, setLevel);
    const listening = new AbortController();
    listenToMouse(canvas.current, link, zoom, listening.signal);
    listenToTouch(frame.current, link, zoom, listening.signal);
    listenToKeyboard(field.current, link, listening.signal);
    setParts({ link, zoom });
    return () => {
      listening.abort();
      link.dispose();
    };
  }, [id]);

  const hint = touch
    ? t`Pinch to zoom. Hold for a right click.`
    : typing
      ? t`Keys go to the window. Shift+Esc takes them back.`
      : t`Click the picture to type in it.`;
  return (
    <>
      <div className="remote-bar row">
        <span className="grow truncate muted" role="status">
          {{ connecting: t`Connecting…`, lost: t`Reconnecting…`, showing: hint }[status]}
        </span>
        <IconButton
          icon={ZoomOut}
          label={t`Zoom out`}
          disabled={level === 1}
          onClick={() => parts?.zoom.by(1 / ZOOM_STEP)}
        />
        <IconButton
          icon={ZoomIn}
          label={t`Zoom in`}
          disabled={level === MOST_ZOOM}
          onClick={() => parts?.zoom.by(ZOOM_STEP)}
        />
        <IconButton
          icon={Scan}
          label={t`Fit the window`}
          disabled={level === 1}
          onClick={() => parts?.zoom.by(0)}
        />
      </div>
      <div className="remote" data-status={status}>
        <div ref={frame} className="remote-frame">
          <canvas
            ref={canvas}
            role="img"
            aria-label={t`The IDE's window`}
            onMouseDown={() => field.current?.focus({ preventScroll: true })}
          />
          <textarea
            ref={field}
            aria-label={t`Keys for the window; Shift+Esc leaves`}
            inputMode={touch ? "none" : "text"}
            onFocus={() => setTyping(true)}
            onBlur={() => setTyping(false)}
            {...VERBATIM}
          />
        </div>
      </div>
      {parts && (touch || phone) && <RemoteKeys link={parts.link} />}
    </>
  );
}
