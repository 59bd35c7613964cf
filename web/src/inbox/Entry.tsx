import { t } from "@lingui/core/macro";
import { useLingui } from "@lingui/react";
import { Check, Play, Reply, Square } from "lucide-react";
import { memo } from "react";
import { useShallow } from "zustand/shallow";
import type { Attention, Session } from "../api/types";
import { SessionLink } from "../app/SessionLink";
import { ApprovalCard } from "../approvals/ApprovalCard";
import { openMessageDialog } from "../composer/MessageDialog";
import { said } from "../i18n/said";
import { ReconnectMachine, useIsCutOff } from "../machines/link";
import { CarryOn, Outlook } from "../session/continuing";
import { OpenTerminal } from "../session/OpenTerminal";
import { isDetached, Recover } from "../session/Recover";
import { StatusIcon, statusOf } from "../session/status";
import { Whereabouts } from "../session/Whereabouts";
import { interrupt, mark, resumeQueue } from "../state/actions";
import {
  can,
  canCarryOn,
  canInterrupt,
  canResume,
  clearsOnReading,
  sessionsOf,
  titleOf,
} from "../state/selectors";
import { useStore } from "../state/store";
import { Age } from "../ui/Age";
import { Button, IconButton } from "../ui/Button";
import { useMoving } from "../ui/steady";

export function Entry({ entry, place }: { entry: Attention; place: number }) {
  const moving = useMoving(place);
  const sessions = useStore(
    useShallow((state) => sessionsOf(entry).flatMap((id) => state.sessions[id] ?? [])),
  );
  const [session] = sessions;
  return (
    session && (
      <li className="entry" data-row data-moving={moving}>
        <Content entry={entry} session={session} sessions={sessions} />
      </li>
    )
  );
}

/** What an entry shows. It is apart from its row, since one entry that comes or goes moves all the others. */
const Content = memo(
  ({ entry, session, sessions }: { entry: Attention; session: Session; sessions: Session[] }) => {
    useLingui(); // `memo` would keep it in the earlier language
    const others = sessions.slice(1);
    const approval = session.approvals.find(({ id }) => id === entry.approval);
    return (
      <>
        <StatusIcon status={statusOf(session, entry.reason)} />
        <div className="entry-title">
          <SessionLink session={session.id} className="truncate">
            {titleOf(session)}
          </SessionLink>
          <Whereabouts session={session} />
        </div>
        <span className="entry-age">
          <Age since={entry.since} />
        </span>
        {approval ? (
          <ApprovalCard session={session} approval={approval} />
        ) : (
          <div className="entry-body">
            <div className="grow">
              <p className="entry-text">{said(entry, "text")}</p>
              {(entry.reason === "error" || entry.reason === "interrupted") && (
                <Outlook session={sessions.find((each) => !each.continuation) ?? session} />
              )}
              {others.length > 0 && (
                <p className="entry-others">
                  {t`Also`}{" "}
                  {others.map((other) => (
                    <SessionLink key={other.id} session={other.id}>
                      {titleOf(other)}
                    </SessionLink>
                  ))}
                </p>
              )}
            </div>
            <div className="entry-actions row">
              <Recovery entry={entry} session={session} sessions={sessions} />
              {clearsOnReading(entry) && (
                <IconButton
                  icon={Check}
                  label={t`Mark read`}
                  data-dismiss
                  onClick={() => Promise.all(sessions.map(({ id }) => mark(id, { read: true })))}
                />
              )}
            </div>
          </div>
        )}
      </>
    );
  },
);

function Recovery({ entry, session, sessions }: { entry: Attention; session: Session; sessions: Session[] }) {
  const isCutOff = useIsCutOff(session.machine);
  const open = (
    <SessionLink session={session.id} className="button">
      {t`Open`}
    </SessionLink>
  );
  switch (entry.reason) {
    case "approval":
      return <OpenTerminal session={session} />;
    case "error":
      return sessions.some(canCarryOn) ? <CarryOn sessions={sessions} /> : open;
    case "interrupted":
    case "disconnected":
      if (isCutOff) return <ReconnectMachine id={session.machine} />;
      if (isDetached(session)) return <Recover session={session} />;
      return canResume(session) ? <CarryOn sessions={[session]} /> : open;
    case "stalled_queue":
      if (session.unfinished && session.paused) return <CarryOn sessions={[session]} />;
      return session.paused ? (
        <Button icon={Play} onClick={() => resumeQueue(session.id)}>
          {t`Resume queue`}
        </Button>
      ) : (
        open
      );
    case "long_running":
      return (
        canInterrupt(session) && (
          <Button icon={Square} className="stop" onClick={() => interrupt(session.id)}>
            {t`Interrupt`}
          </Button>
        )
      );
    case "completed":
      return (
        can(session, "send") && (
          <Button
            variant="ghost"
            icon={Reply}
            aria-label={t`Reply`}
            onClick={() => openMessageDialog([session])}
          >
            <span className="wide-only">{t`Reply`}</span>
          </Button>
        )
      );
  }
}
