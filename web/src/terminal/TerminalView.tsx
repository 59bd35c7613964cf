import "./terminal.css";
import { Maximize2 } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { ViewProps } from "../session/views";
import { isLive } from "../state/selectors";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { usePhone, useTouch } from "../ui/useMedia";
import { KeyRow } from "./KeyRow";
import { HostedTerminal, type TerminalStatus } from "./terminal";

export default function TerminalView({ session, active }: ViewProps) {
  const element = useRef<HTMLDivElement>(null);
  const [terminal, setTerminal] = useState<HostedTerminal>();
  const [status, setStatus] = useState<TerminalStatus>();
  const touch = useTouch();
  const phone = usePhone();

  // An ended session keeps its last screen; a resumed one is a new runtime.
  const [pid, setPid] = useState(session.pid);
  if (session.pid && session.pid !== pid) setPid(session.pid);

  useEffect(() => {
    const opened = new HostedTerminal(session.id, element.current as HTMLElement, setStatus);
    setTerminal(opened);
    return () => opened.dispose();
  }, [session.id, pid]);

  useEffect(() => {
    // Typed straight into xterm.js, an on-screen keyboard's Hangul falls apart; it gets the text field.
    terminal?.xterm.textarea?.setAttribute("inputmode", touch ? "none" : "text");
    if (active && !touch) terminal?.xterm.focus();
  }, [terminal, active, touch]);

  return (
    <>
      <div className="terminal-frame">
        <div ref={element} className="terminal-host" />
        <div className="terminal-notes">
          {status?.link === "lost" && isLive(session) && <Badge tone="attention">Reconnecting…</Badge>}
          {status?.link === "open" && !status.fits && (
            <Button
              icon={Maximize2}
              onClick={() => {
                terminal?.claim();
                if (!touch) terminal?.xterm.focus();
              }}
            >
              Fit to this window
            </Button>
          )}
        </div>
      </div>
      {terminal && (touch || phone) && isLive(session) && <KeyRow terminal={terminal} />}
    </>
  );
}
