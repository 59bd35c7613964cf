import { t } from "@lingui/core/macro";
import "./terminal.css";
import { Maximize2 } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { skimming } from "../palette/skimming";
import type { ViewProps } from "../session/views";
import { isLive } from "../state/selectors";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { usePhone, useTouch } from "../ui/useMedia";
import { KeyRow } from "./KeyRow";
import ScreenView from "./ScreenView";
import { HostedTerminal, type TerminalStatus } from "./terminal";
import { UnsentKeys } from "./UnsentKeys";

export default function TerminalView(props: ViewProps) {
  if (isLive(props.session)) return <LiveTerminal {...props} />;
  return (
    <>
      <ScreenView {...props} />
      <UnsentKeys session={props.session} />
    </>
  );
}

function LiveTerminal({ session, active }: ViewProps) {
  const element = useRef<HTMLDivElement>(null);
  const [terminal, setTerminal] = useState<HostedTerminal>();
  const [status, setStatus] = useState<TerminalStatus>();
  const touch = useTouch();
  const phone = usePhone();

  useEffect(() => {
    const opened = new HostedTerminal(session.id, element.current as HTMLElement, setStatus);
    setTerminal(opened);
    return () => opened.dispose();
  }, [session.id]);

  useEffect(() => {
    // Typed straight into xterm.js, an on-screen keyboard's Hangul falls apart; it gets the text field.
    terminal?.xterm.textarea?.setAttribute("inputmode", touch ? "none" : "text");
    if (active && !touch && !skimming) terminal?.xterm.focus();
  }, [terminal, active, touch]);

  return (
    <>
      {/* A click on the margin must not turn the next keys into shortcuts. */}
      <div className="terminal-frame" onClickCapture={() => touch || terminal?.xterm.focus()}>
        <div ref={element} className="terminal-host" />
        <div className="terminal-notes">
          {status?.link === "lost" && <Badge tone="attention">{t`Reconnecting…`}</Badge>}
          {status?.link === "open" && !status.fits && (
            <Button icon={Maximize2} onClick={() => terminal?.claim()}>
              {t`Fit to this window`}
            </Button>
          )}
        </div>
      </div>
      <UnsentKeys session={session} terminal={terminal} />
      {terminal && (touch || phone) && <KeyRow session={session.id} terminal={terminal} />}
    </>
  );
}
