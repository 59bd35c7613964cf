import { t } from "@lingui/core/macro";
import { CircleAlert, CircleHelp, CircleStop, Hand, Info, type LucideIcon, Play, Unplug } from "lucide-react";
import { type ReactNode, Suspense } from "react";
import type { Session } from "../api/types";
import { resumesInQueue } from "../composer/counts";
import { said } from "../i18n/said";
import { resume } from "../state/actions";
import { canResume } from "../state/selectors";
import type { Tone } from "../ui/Badge";
import { Button } from "../ui/Button";
import { onDemand } from "../ui/onDemand";
import { Background } from "./Background";
import { closeTab } from "./commands";
import { CarryOn, Outlook } from "./continuing";
import { OpenTerminal } from "./OpenTerminal";
import { isDetached, Recover } from "./Recover";
import { isWatchOnly, TakeOver } from "./TakeOver";

const Overlaps = onDemand(
  () => import("../changes/Overlaps"),
  () => null,
);

/** Whatever keeps a session from simply taking a message, with the way out; and what it still runs. */
export function Notices({ session, view }: { session: Session; view: string }) {
  const { state, failure } = session;
  const [label, limitation] = [said(session, "label"), said(session, "limitation")];
  const hasEnded = state === "ended";
  const isCutShort = session.unfinished || !!session.continuation;
  const outlook = isCutShort && <Outlook session={session} />;
  const carryOn = isCutShort && (
    <CarryOn sessions={[session]} besideQueue={view === "chat" && resumesInQueue(session)} />
  );
  return (
    <>
      {failure && (
        <Notice tone="error" icon={CircleAlert} text={said(failure, "text")} more={!hasEnded && outlook}>
          {!hasEnded && carryOn}
        </Notice>
      )}
      {!failure && isCutShort && state === "idle" && (
        <Notice tone="neutral" icon={Info} text={t`Its last turn was cut short.`} more={outlook}>
          {carryOn}
        </Notice>
      )}
      {state === "blocked" && !session.approvals.length && view === "chat" && (
        <Notice tone="attention" icon={Hand} text={label ?? t`The agent shows a dialog and waits for input.`}>
          <OpenTerminal session={session} />
        </Notice>
      )}
      {state === "unknown" && label && <Notice tone="neutral" icon={CircleHelp} text={label} />}
      {state === "disconnected" ? (
        <Notice tone="error" icon={Unplug} text={limitation ?? t`This session is out of reach.`}>
          {isDetached(session) && <Recover session={session} />}
        </Notice>
      ) : (
        limitation && (
          <Notice tone="neutral" icon={Info} text={limitation}>
            {isWatchOnly(session) && <TakeOver session={session} />}
          </Notice>
        )
      )}
      {hasEnded && (
        <Notice
          tone={session.end_reason === "lost" ? "error" : "neutral"}
          icon={session.end_reason === "lost" ? Unplug : CircleStop}
          text={ending(session)}
          more={outlook}
        >
          {!session.archived && (
            <Button variant="ghost" onClick={() => closeTab(session.id)}>
              {t`Close tab`}
            </Button>
          )}
          {carryOn}
          {!isCutShort && canResume(session) && (
            <Button icon={Play} variant="primary" onClick={() => resume(session.id)}>
              {t`Resume`}
            </Button>
          )}
        </Notice>
      )}
      <Suspense>{!!session.overlaps.length && <Overlaps session={session} />}</Suspense>
      <Background session={session} />
    </>
  );
}

function ending({ end_reason, exit_code, archived }: Session): string {
  if (archived) return t`This conversation is in history.`;
  if (end_reason === "lost") return t`This session was interrupted: its runtime was lost.`;
  if (end_reason === "stopped") return t`This session was stopped.`;
  return exit_code ? t`The program exited with status ${{ status: exit_code }}.` : t`This session has ended.`;
}

function Notice({
  tone,
  icon: Icon,
  text,
  more,
  children,
}: {
  tone: Tone;
  icon: LucideIcon;
  text: string;
  /** A second line. */
  more?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <div className="banner notice" data-tone={tone} role="status">
      <Icon />
      <p>
        {text}
        {more}
      </p>
      {children}
    </div>
  );
}
